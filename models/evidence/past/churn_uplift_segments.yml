models:
  - name: churn_uplift_segments
    description: >
      One row per treatment and segment: up to four readable groups, found on half the customers and
      measured on the rest.
    data_tests:
      - churn_grain:
          name: churn_uplift_segments_grain
          arguments: {columns: [treatment, segment]}
    columns:
      - name: treatment
        description: The treatment.
      - name: segment
        description: Who belongs, in words.
      - name: customer_share
        description: Share of past decisions in the segment.
      - name: effect
        description: >
          Doubly robust change in the probability of staying; null if too few are comparable.
      - name: effect_lower
        description: Lower end of its 90% interval.
      - name: effect_upper
        description: Upper end of its 90% interval.
