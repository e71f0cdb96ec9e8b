name: churn_bandit
version: "0.2.0"
config-version: 2
profile: churn_bandit
require-dbt-version: [">=1.12.0", "<2.0.0"]

test-paths: [tests/data]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

models:
  churn_bandit:
    +materialized: table
    +schema: churn_work
    +pre-hook: "{{ churn_bandit.churn_require_current_parents() }}"
    +post-hook:
      - "{{ churn_bandit.churn_record_settings() }}"
      - "{{ churn_bandit.churn_analyze(this) }}"
    # The folders are the stages. The models named here are public. Besides churn_train and
    # churn_decide, +tag:<name> selects everything up to that table.
    inputs:
      demo: {+schema: churn_demo}
      staging:
        churn_files: {+post-hook: "{{ churn_bandit.churn_erase_from_files() }}"}
      churn_round_delivery: &public
        +schema: null
        +access: public
        +materialized: "{{ 'churn_refilled_table' if target.type == 'churn_postgres' else 'table' }}"
    timeline:
      past:
        +tags: churn_train
        churn_active_clients: &timeline
          <<: *public
          +tags: [churn_timeline, churn_scores, churn_uplift, churn_assignments]
        churn_targets: *timeline
        churn_features: *timeline
    train:
      +tags: churn_train
      churn_propensity_weights: &uplift {<<: *public, +tags: [churn_uplift, churn_assignments]}
      churn_save_persistence: *public
    score:
      churn_scores: &scores {<<: *public, +tags: [churn_scores, churn_uplift, churn_assignments]}
      churn_customer_values: *scores
      churn_uplift_posteriors: *uplift
    decide:
      +tags: churn_decide
      churn_assignment_log: *public
      churn_assignments: &assignments {<<: *public, +tags: churn_assignments}
      churn_decide_checks:
        +materialized: "{{ 'churn_table_of_fresh_files' if target.type == 'duckdb' else 'table' }}"
      churn_issued_assignments:
        <<: *assignments
        +materialized: "{{ {'duckdb': 'churn_table_of_fresh_files', 'churn_postgres': 'churn_refilled_table'}.get(target.type, 'table') }}"
    evidence:
      past:
        +tags: churn_train
        churn_treatment_effects: *uplift
        churn_gain_curves: *public
        churn_rates: *public
        churn_uplift_coefficients: *public
        churn_uplift_drivers: *public
        churn_uplift_segments: *public
      churn_assignment_explanations: {<<: *public, +tags: churn_decide}
      churn_learning_costs: {<<: *public, +tags: churn_decide}
      churn_diagnostics: *uplift
      churn_alerts: *public
      churn_customer_types: *public
      churn_data_quality: *public
      churn_feature_drift: *public
      churn_policy_values: *public
      churn_provisional_results: *public
      churn_round_forecast: {<<: *public, +tags: churn_decide}
      churn_round_results: *public
      churn_type_pickup: *public
      churn_verdict: *public

seeds:
  churn_bandit:
    +schema: churn_demo
