models:
  - name: churn_run
    description: >
      One row: the decision date, the span of the data, and the settings.
    data_tests:
      - churn_grain:
          name: churn_run_grain
          arguments:
            columns: [reference_date]

  - name: churn_reference_dates
    description: >
      One row per reference date: the decision date, and earlier ones as far as the data reaches.
    data_tests:
      - churn_grain:
          name: churn_reference_dates_grain
          arguments:
            columns: [reference_date]

  - name: churn_first_seen
    description: One row per customer ever seen.
    data_tests:
      - churn_grain:
          name: churn_first_seen_grain
          arguments:
            columns: [customer_id]

  - name: churn_event_history
    description: >
      One row per event, with what it adds to each window feature: an amount, or the date on which
      the customer last saw the same value.

  - name: churn_outcomes
    description: One row per active client and reference date whose window has closed.
    data_tests:
      - churn_grain:
          name: churn_outcomes_grain
          arguments:
            columns: [customer_id, reference_date]

  - name: churn_contact_decisions
    description: >
      One row per past decision: an active client on a campaign day, contacted or not. Controls are
      sampled when contacts trickle in daily.
    data_tests:
      - churn_grain:
          name: churn_contact_decisions_grain
          arguments:
            columns: [customer_id, reference_date]
