models:
  - name: churn_score_settings
    description: >
      One row: the settings of the scores. Like each model here, it stops on a stored fit that does
      not suit this run.
