name: dbt_churn_postgres
config-version: 2
macro-paths: [macros]
