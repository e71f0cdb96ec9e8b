models:
  - name: churn_uplift_drivers
    description: >
      One row per treatment and feature: how far the treatment's effect moves with it. A feature is
      left out where either side has too few treated customers or controls to measure a gap.
    data_tests:
      - churn_grain:
          name: churn_uplift_drivers_grain
          arguments: {columns: [treatment, feature]}
    columns:
      - name: treatment
        description: The treatment.
      - name: feature
        description: The feature, or one level of it.
      - name: importance
        description: >
          Spread of out-of-sample predicted uplift across the feature's range. Related features
          share it.
      - name: high_side
        description: The customers counted as high on this feature.
      - name: effect_gap
        description: Measured effect on the high side less that on the low side.
      - name: effect_gap_lower
        description: Lower end of its 90% interval.
      - name: effect_gap_upper
        description: Upper end of its 90% interval.
      - name: label
        description: The feature, in plain words.
      - name: distinct_rank
        description: >
          1 to 4 for the features that each add most to those before them, plain ones preferred;
          null for one that adds little or repeats another.
