models:
  - name: churn_round_delivery
    description: >
      One row per earlier issued round and treatment: issued against delivered.
    config:
      contract: {enforced: true}
    data_tests:
      - churn_grain:
          name: churn_round_delivery_grain
          arguments: {columns: [reference_date, treatment]}
    columns:
      - name: reference_date
        data_type: date
        description: The date of the round.
      - name: treatment
        data_type: text
        description: The treatment.
      - name: issued
        data_type: integer
        description: Customers assigned it.
      - name: erased
        data_type: integer
        description: Those since erased, whose delivery is no longer known.
      - name: delivered
        data_type: integer
        description: Those who got it within churn_delivery_days; null without a contacts input.
      - name: is_carried_out
        data_type: boolean
        description: >
          False if under 2% was delivered; the round then teaches nothing about this treatment.
