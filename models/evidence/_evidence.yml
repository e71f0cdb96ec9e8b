models:
  - name: churn_held_out
    description: >
      One row per past decision and treatment: an out-of-sample prediction beside what happened.
    data_tests:
      - churn_grain: {name: churn_held_out_grain, arguments: {columns: [decision_id, treatment]}}

  - name: churn_fit_diagnostics
    description: The rows of churn_diagnostics that depend on training alone.

  - name: churn_round_outcomes
    description: One row per customer and issued round, with what has happened since.
    data_tests:
      - churn_grain:
          name: churn_round_outcomes_grain
          arguments: {columns: [customer_id, reference_date]}

  - name: churn_contact_usage
    description: One row per customer and day of contact, with the reason if it teaches nothing.
    data_tests:
      - churn_grain:
          name: churn_contact_usage_grain
          arguments: {columns: [customer_id, contact_date]}
