models:
  - name: churn_feature_drift
    description: >
      One row per feature: how far today's customers differ from the training rows.
    data_tests:
      - churn_grain:
          name: churn_feature_drift_grain
          arguments: {columns: [feature]}
    columns:
      - name: feature
        description: The feature, or one level of it.
      - name: stability_index
        description: >
          Population stability index. Under 0.1 is usually read as stable, over 0.25 as shifted.
      - name: label
        description: The feature, in plain words.
      - name: is_expected
        description: Whether it moves with time or with our own contacts, as tenure does.
