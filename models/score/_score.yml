models:
  - name: churn_score_settings
    description: >
      One row: the settings of the scores, and the stored fit. Stops if that fit does not suit this
      run.
    data_tests:
      - churn_grain: {name: churn_score_settings_grain, arguments: {columns: [fit_id]}}
