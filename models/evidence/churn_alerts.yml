models:
  - name: churn_alerts
    description: One row per thing that needs a person. Each kind makes a dbt test warn.
    data_tests:
      - churn_grain: {name: churn_alerts_grain, arguments: {columns: [alert, message]}}
      - churn_holds:
          name: churn_verdict_is_not_poor
          arguments: {condition: "alert <> 'poor verdict'"}
          config: {severity: warn}
      - churn_holds:
          name: churn_rounds_were_delivered
          arguments: {condition: "alert <> 'undelivered round'"}
          config: {severity: warn}
      - churn_holds:
          name: churn_fit_is_recent
          arguments: {condition: "alert <> 'old fit'"}
          config: {severity: warn}
    columns:
      - name: alert
        description: poor verdict, undelivered round or old fit.
      - name: message
        description: What is wrong, and what to do.
