models:
  - name: churn_train_settings
    description: >
      One row: the settings of the fits, and how far their data reaches.
    data_tests:
      - churn_grain: {name: churn_train_settings_grain, arguments: {columns: [settings]}}

  - name: churn_risk_training
    description: >
      One row per past customer and date with a known outcome. Sampled when there are many.
    data_tests:
      - churn_grain: {name: churn_risk_training_grain, arguments: {columns: [decision_id]}}
      - churn_holds:
          name: churn_risk_training_is_labelled
          arguments: {condition: churned is not null}

  - name: churn_uplift_training
    description: One row per past decision, with its features and outcome.
    data_tests:
      - churn_grain: {name: churn_uplift_training_grain, arguments: {columns: [decision_id]}}

  - name: churn_later_revenue
    description: >
      One row per closed window after a past stayer's date or a past decision. Sampled when there
      are many.
    data_tests:
      - churn_grain:
          name: churn_later_revenue_grain
          arguments: {columns: [decision_id, window_number]}

  - name: churn_value_fit
    description: The stored fit of what stayers spend (scikit-learn), in numbered parts.
    data_tests:
      - churn_grain: {name: churn_value_fit_grain, arguments: {columns: [part]}}

  - name: churn_risk_fit
    description: The stored fit of churn risk (scikit-learn), in numbered parts.
    data_tests:
      - churn_grain: {name: churn_risk_fit_grain, arguments: {columns: [part]}}

  - name: churn_propensities
    description: >
      One row per past decision and arm: its chance, fitted with scikit-learn.
    data_tests:
      - churn_grain: {name: churn_propensities_grain, arguments: {columns: [decision_id, treatment]}}

  - name: churn_uplift_fit
    description: >
      The stored fit of uplift (bambi), in numbered parts. Empty until a campaign closes.
    data_tests:
      - churn_grain: {name: churn_uplift_fit_grain, arguments: {columns: [part]}}
