models:
  - name: churn_earlier_rounds
    description: One row per customer and standing round issued before the decision date.
    data_tests:
      - churn_grain:
          name: churn_earlier_rounds_grain
          arguments:
            columns: [customer_id, reference_date]

  - name: churn_withdrawn_rounds
    description: One row per customer and withdrawn round.
    data_tests:
      - churn_grain:
          name: churn_withdrawn_rounds_grain
          arguments:
            columns: [customer_id, reference_date, issue_number]

  - name: churn_open_treatments
    description: >
      One row per treatment on offer. Stops if what the customer receives has changed since the last
      round.
    data_tests:
      - churn_grain:
          name: churn_open_treatments_grain
          arguments:
            columns: [treatment]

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
