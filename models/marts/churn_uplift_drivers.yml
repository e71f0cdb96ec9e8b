models:
  - name: churn_uplift_drivers
    description: >
      One row per treatment and feature: how far the treatment's effect moves with it.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_uplift_drivers_grain
          arguments:
            columns: [treatment, feature]
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: feature
        data_type: text
        description: The feature, or one level of it.
      - name: importance
        data_type: double precision
        description: >
          Spread of out-of-sample predicted uplift across the feature's range. Related features
          share it.
      - name: high_side
        data_type: text
        description: The customers counted as high on this feature.
      - name: effect_gap
        data_type: double precision
        description: Measured effect on the high side less that on the low side.
      - name: effect_gap_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: effect_gap_upper
        data_type: double precision
        description: Upper end of its 90% interval.
