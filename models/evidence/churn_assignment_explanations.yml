models:
  - name: churn_assignment_explanations
    description: >
      One row per customer at the decision date: the assignment, explained in a line.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_assignment_explanations_grain
          arguments: {columns: [customer_id]}
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The decision date.
      - name: treatment
        data_type: text
        description: As in churn_assignments.
      - name: explanation
        data_type: text
        description: Why, in plain words.
