models:
  - name: churn_earlier_rounds
    description: One row per customer and round issued before the decision date, read from the log.
    data_tests:
      - churn_grain:
          name: churn_earlier_rounds_grain
          arguments:
            columns: [customer_id, reference_date]

  - name: churn_round_decisions
    description: One row per issued decision that can be learnt from, as assigned.
    data_tests:
      - churn_grain:
          name: churn_round_decisions_grain
          arguments:
            columns: [customer_id, reference_date]

  - name: churn_eligibility
    description: One row per customer listed for a restricted treatment.
    data_tests:
      - churn_grain:
          name: churn_eligibility_grain
          arguments:
            columns: [customer_id, treatment]
            nullable: [customer_id]

  - name: churn_audience
    description: >
      One row per customer to decide on, with their value and any rule that keeps them from
      treatment.
    data_tests:
      - churn_grain:
          name: churn_audience_grain
          arguments:
            columns: [customer_id]
