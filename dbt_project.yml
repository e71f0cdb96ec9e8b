name: churn_bandit
version: "0.1.0"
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
    +post-hook: "{{ churn_bandit.churn_stop_on_problem() }}"
    marts:
      +schema: null
      +access: public
    demo:
      +schema: churn_demo

seeds:
  churn_bandit:
    +schema: churn_demo
