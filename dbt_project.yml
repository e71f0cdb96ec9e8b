name: churn_bandit
version: "0.2.0"
config-version: 2
profile: churn_bandit
require-dbt-version: [">=1.11.6", "<2.0.0"]

model-paths: [models, python_models]
test-paths: [tests/data]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

models:
  churn_bandit:
    +materialized: table
    +schema: churn_work
    +post-hook:
      - "{{ churn_bandit.churn_stop_on_problem() }}"
      - "{{ churn_bandit.churn_analyze(this) }}"
    marts:
      +schema: null
      +access: public
      +materialized: "{{ 'churn_refilled_table' if target.type == 'churn_postgres' else 'table' }}"
      # +tag:<stage> selects that stage and those before it.
      churn_active_clients: &timeline {+tags: [churn_timeline, churn_scores, churn_uplift, churn_assignments]}
      churn_targets: *timeline
      churn_features: *timeline
      churn_scores: &scores {+tags: [churn_scores, churn_uplift, churn_assignments]}
      churn_customer_values: *scores
      churn_propensity_weights: &uplift {+tags: [churn_uplift, churn_assignments]}
      churn_uplift_posteriors: *uplift
      churn_treatment_effects: *uplift
      churn_diagnostics: *uplift
      churn_assignments: &assignments {+tags: churn_assignments}
      churn_issued_assignments: *assignments
    demo:
      +schema: churn_demo

seeds:
  churn_bandit:
    +schema: churn_demo
