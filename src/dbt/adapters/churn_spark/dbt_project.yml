name: dbt_churn_spark
config-version: 2
macro-paths: [macros]
