churn_inputs:
  observations: data/telco.csv
  treatments: docs/recipes/telco_treatments.csv
churn_feature_columns: [
  gender, SeniorCitizen, Partner, Dependents, tenure, PhoneService, MultipleLines, InternetService,
  OnlineSecurity, OnlineBackup, DeviceProtection, TechSupport, StreamingTV, StreamingMovies,
  Contract, PaperlessBilling, PaymentMethod, MonthlyCharges, TotalCharges]
churn_default_value: 500
churn_budget: 5000
