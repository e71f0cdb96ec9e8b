models:
  - name: churn_propensity_weights
    description: >
      One row per past decision: how likely the customer was to get what they got.
    data_tests:
      - churn_grain:
          name: churn_propensity_weights_grain
          arguments: {columns: [decision_id]}
    columns:
      - name: decision_id
        description: The decision's id, a hash of its customer and date.
      - name: customer_id
        description: The customer, as text.
      - name: reference_date
        description: The day of the decision; null for a prepared table without dates.
      - name: treatment
        description: The arm, control included.
      - name: propensity
        description: Chance of that arm, clipped if so configured; for an issued round, as logged.
      - name: propensity_source
        description: logged or estimated.
      - name: weight
        description: >
          1 / propensity, or 0 for a trimmed row. A resting control of an issued round also stands
          for the controls who did not rest.
