models:
  - name: churn_feature_drift
    description: >
      One row per feature: how far today's customers differ from the training rows.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_feature_drift_grain
          arguments:
            columns: [feature]
    columns:
      - name: feature
        data_type: text
        description: The feature, or one level of it.
      - name: stability_index
        data_type: double precision
        description: >
          Population stability index. Under 0.1 is usually read as stable, over 0.25 as shifted.
