models:
  - name: churn_propensity_weights
    description: >
      One row per past decision: how likely the customer was to get what they got.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_propensity_weights_grain
          arguments:
            columns: [decision_id]
    columns:
      - name: decision_id
        data_type: integer
        description: Numbers the decisions of this build; it is not stable between builds.
      - name: customer_id
        data_type: text
        description: The customer, as text.
      - name: reference_date
        data_type: date
        description: The day of the decision; null for a prepared table without dates.
      - name: treatment
        data_type: text
        description: The arm, control included.
      - name: propensity
        data_type: double precision
        description: Chance of that arm, clipped if so configured; for an issued round, as logged.
      - name: propensity_source
        data_type: text
        description: logged or estimated.
      - name: weight
        data_type: double precision
        description: >
          1 / propensity, or 0 for a trimmed row. A resting control of an issued round also stands
          for the controls who did not rest.
