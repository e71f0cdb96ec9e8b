models:
  - name: churn_feed_gaps
    description: One row per stretch of days that is missing from a feed.
    data_tests:
      - churn_grain: {name: churn_feed_gaps_grain, arguments: {columns: [feed, starts_on]}}

  - name: churn_run
    description: >
      One row: the decision date and the span of the data.
    data_tests:
      - churn_grain: {name: churn_run_grain, arguments: {columns: [reference_date]}}

  - name: churn_earlier_rounds
    description: One row per customer and standing round issued before the decision date.
    data_tests:
      - churn_grain:
          name: churn_earlier_rounds_grain
          arguments: {columns: [customer_id, reference_date]}

  - name: churn_arms
    description: One row per treatment in the catalogue or the history, and one for control.
    data_tests:
      - churn_grain: {name: churn_arms_grain, arguments: {columns: [treatment_key]}}

  - name: churn_contacts
    description: One row per customer and day on which they were contacted, or listed as a control.
    data_tests:
      - churn_grain: {name: churn_contacts_grain, arguments: {columns: [customer_id, contact_date]}}

  - name: churn_observations
    description: One row per decision of a prepared table, with ids and today's treatment name.
    data_tests:
      - churn_grain: {name: churn_observations_grain, arguments: {columns: [decision_id]}}

  - name: churn_candidates
    description: One row per customer of a prepared table to decide on.
    data_tests:
      - churn_grain: {name: churn_candidates_grain, arguments: {columns: [customer_id]}}

  - name: churn_customers
    description: One row per version of a customer up to the decision date, with their own value.
    data_tests:
      - churn_holds:
          name: churn_customers_are_in_order
          arguments: {condition: valid_from < replaced_at is not false}
