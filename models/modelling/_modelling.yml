models:
  - name: churn_risk_training
    description: >
      One row per past customer and date with a known outcome, from a log or a prepared table.
      Sampled when there are many.
    data_tests:
      - churn_holds:
          name: churn_risk_training_is_labelled
          arguments:
            condition: churned is not null

  - name: churn_uplift_training
    description: >
      One row per past decision with a known outcome, from a log or a prepared table. The largest
      arms are sampled when there are many.
    data_tests:
      - churn_holds:
          name: churn_uplift_training_is_labelled
          arguments:
            condition: retained is not null

  - name: churn_scoring
    description: One row per customer to decide on, with the same features as the training tables.
    data_tests:
      - churn_grain:
          name: churn_scoring_grain
          arguments:
            columns: [customer_id]
