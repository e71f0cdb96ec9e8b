models:
  - name: churn_treatment_effects
    description: >
      One row per treatment: its average effect on staying, over the past decisions in which both it
      and control had a real chance.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_treatment_effects_grain
          arguments:
            columns: [treatment]
    columns:
      - name: treatment
        data_type: text
        description: The treatment.
      - name: effect
        data_type: double precision
        description: >
          Doubly robust change in the probability of staying; null if too few customers are
          comparable.
      - name: effect_lower
        data_type: double precision
        description: Lower end of the 90% interval.
      - name: effect_upper
        data_type: double precision
        description: Upper end of the 90% interval.
      - name: naive_difference
        data_type: double precision
        description: Retention of the treated less that of all controls, uncorrected for targeting.
      - name: treated_decisions
        data_type: integer
        description: Treated decisions behind the effect.
      - name: control_decisions
        data_type: integer
        description: Control decisions behind the effect.
      - name: overlap_share
        data_type: double precision
        description: Share of all past decisions that the effect speaks for.
      - name: note
        data_type: text
        description: helps, harms, inconclusive, or why there is no figure.
