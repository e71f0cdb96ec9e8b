models:
  - name: churn_uplift_segments
    description: >
      One row per treatment and segment: up to four readable groups, found on half the customers and
      measured on the rest.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_uplift_segments_grain
          arguments:
            columns: [treatment, segment]
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: segment
        data_type: text
        description: Who belongs, in words.
      - name: customer_share
        data_type: double precision
        description: Share of past decisions in the segment.
      - name: effect
        data_type: double precision
        description: >
          Doubly robust change in the probability of staying; null if too few are comparable.
      - name: effect_lower
        data_type: double precision
        description: Lower end of its 90% interval.
      - name: effect_upper
        data_type: double precision
        description: Upper end of its 90% interval.
