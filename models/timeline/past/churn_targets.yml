models:
  - name: churn_targets
    description: >
      One row per active client and reference date: whether they went on to churn.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_targets_grain
          arguments: {columns: [customer_id, reference_date]}
    columns:
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The date that the row speaks of; only what came before it is known.
      - name: churned
        data_type: integer
        description: >
          1 if they made no purchase in the window from the date on, or had no subscription in force
          at its end; null while that window is open.
      - name: churn_kind
        data_type: text
        description: >
          For a churner: deliberate, or incidental or involuntary where the end_reason says so.
