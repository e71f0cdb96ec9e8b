models:
  - name: churn_reference_dates
    description: >
      One row per reference date: the decision date, and earlier ones as far as the data reaches.
    data_tests:
      - churn_grain: {name: churn_reference_dates_grain, arguments: {columns: [reference_date]}}

  - name: churn_current_points
    description: One decision point per customer to decide on today.
    data_tests:
      - churn_grain: {name: churn_current_points_grain, arguments: {columns: [customer_id]}}

  - name: churn_timeline_checks
    description: One row if the data cannot support a decision on this date. It stops the run.

  - name: churn_current_features
    description: One row per current decision point, with its features.
    data_tests:
      - churn_grain: {name: churn_current_features_grain, arguments: {columns: [decision_id]}}

  - name: churn_feature_labels
    description: One row per feature that we define or the user lists, with its name in plain words.
    data_tests:
      - churn_grain: {name: churn_feature_labels_grain, arguments: {columns: [feature]}}

  - name: churn_contact_decisions
    description: >
      One row per active client and campaign day, contacted or not. Controls are sampled when
      contacts trickle in daily.
    data_tests:
      - churn_grain:
          name: churn_contact_decisions_grain
          arguments: {columns: [customer_id, reference_date]}

  - name: churn_round_decisions
    description: One row per issued decision that can be learnt from, as assigned.
    data_tests:
      - churn_grain:
          name: churn_round_decisions_grain
          arguments: {columns: [customer_id, reference_date]}

  - name: churn_round_seasons
    description: >
      One row per closed round: the log-odds by which the holdout stayed more than the round
      foresaw. Sampled when the holdout is large.
    data_tests:
      - churn_grain: {name: churn_round_seasons_grain, arguments: {columns: [reference_date]}}

  - name: churn_past_decisions
    description: >
      One row per past decision whose window has closed, from contacts, rounds or a prepared table.
      The largest arms are sampled when there are many.
    data_tests:
      - churn_grain: {name: churn_past_decisions_grain, arguments: {columns: [decision_id]}}

  - name: churn_past_points
    description: >
      One row per past decision point: a snapshot of an active client on a reference date, or a
      customer in a campaign.
    data_tests:
      - churn_grain: {name: churn_past_points_grain, arguments: {columns: [decision_id]}}

  - name: churn_campaign_features
    description: One row per past decision point of a campaign, with its features.
    data_tests:
      - churn_grain: {name: churn_campaign_features_grain, arguments: {columns: [decision_id]}}

  - name: churn_past_outcomes
    description: One row per past decision point whose window has closed.
    data_tests:
      - churn_grain: {name: churn_past_outcomes_grain, arguments: {columns: [decision_id]}}

  - name: churn_same_day_checks
    description: Stops where it matters whether events came before a contact, and no time tells.
