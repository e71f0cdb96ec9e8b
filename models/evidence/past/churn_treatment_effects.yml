models:
  - name: churn_treatment_effects
    description: >
      One row per treatment: its average effect on staying, over the past decisions in which both it
      and control had a real chance. It is not adjusted for a later change in the effect.
    data_tests:
      - churn_grain:
          name: churn_treatment_effects_grain
          arguments: {columns: [treatment]}
    columns:
      - name: treatment
        description: The treatment.
      - name: effect
        description: >
          Doubly robust change in the probability of staying; null if too few customers are
          comparable.
      - name: effect_lower
        description: Lower end of the 90% interval.
      - name: effect_upper
        description: Upper end of the 90% interval.
      - name: naive_difference
        description: Retention of the treated less that of all controls, uncorrected for targeting.
      - name: treated_decisions
        description: Treated decisions behind the effect.
      - name: control_decisions
        description: Control decisions behind the effect.
      - name: overlap_share
        description: Share of all past decisions that the effect speaks for.
      - name: note
        description: helps, harms, inconclusive, or why there is no figure.
