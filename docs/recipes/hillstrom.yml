churn_inputs:
  observations: data/hillstrom.csv
  treatments: docs/recipes/hillstrom_treatments.csv
churn_columns:
  observations: {treatment: segment, retained: visit}
churn_control_treatment: No E-Mail
churn_feature_columns: [recency, history, mens, womens, zip_code, newbie, channel]
churn_default_value: 5
