models:
  - name: churn_round
    description: >
      One row: the round being decided, and its settings.
    data_tests:
      - churn_grain: {name: churn_round_grain, arguments: {columns: [basis]}}

  - name: churn_decide_checks
    description: One row per fault in today's treatments or eligibility. Any row stops the run.

  - name: churn_catalogue
    description: One row per treatment, past or present, with today's terms.
    data_tests:
      - churn_grain: {name: churn_catalogue_grain, arguments: {columns: [treatment_key]}}

  - name: churn_eligibility
    description: One row per customer listed for a restricted treatment.
    data_tests:
      - churn_grain: {name: churn_eligibility_grain, arguments: {columns: [customer_id, treatment]}}

  - name: churn_audience
    description: >
      One row per customer to decide on, with their value and any rule that keeps them from
      treatment.
    data_tests:
      - churn_grain: {name: churn_audience_grain, arguments: {columns: [customer_id]}}

  - name: churn_prospects
    description: >
      One row per customer: the audience, with each treatment's posterior and eligibility in columns
      that end in its ordinal.

  - name: churn_prospect_sample
    description: >
      One row per prospect from whom the round is planned: all who are open or resting, or a random
      50,000 of each.

  - name: churn_draws
    description: >
      One row per customer: Thompson sampling at the round's prices.

  - name: churn_queue
    description: >
      One row per customer who drew a treatment: their priority or, if the budget or a capacity has
      run out, which.
    data_tests:
      - churn_grain: {name: churn_queue_grain, arguments: {columns: [customer_id]}}

  - name: churn_preview
    description: >
      One row per customer: the draws that the queue served or, when issuing, the list that was last previewed.

  - name: churn_proposal
    description: >
      One row per customer: the preview, less whoever may no longer be treated.
    data_tests:
      - churn_grain: {name: churn_proposal_grain, arguments: {columns: [customer_id]}}
