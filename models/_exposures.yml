exposures:
  - name: churn_campaign_hand_off
    label: Campaign hand-off
    type: application
    description: The campaign tool sends each treatment, working down `priority`.
    owner: {name: CRM}
    depends_on:
      - ref('churn_bandit', 'churn_issued_assignments')

  - name: churn_report
    label: Retention report
    type: dashboard
    description: One HTML page, written by `python -m churn_bandit.report`.
    owner: {name: Analytics}
    depends_on:
      - ref('churn_bandit', 'churn_assignments')
      - ref('churn_bandit', 'churn_verdict')
      - ref('churn_bandit', 'churn_alerts')
      - ref('churn_bandit', 'churn_scores')
      - ref('churn_bandit', 'churn_policy_values')
      - ref('churn_bandit', 'churn_treatment_effects')
      - ref('churn_bandit', 'churn_gain_curves')
      - ref('churn_bandit', 'churn_customer_types')
      - ref('churn_bandit', 'churn_type_pickup')
      - ref('churn_bandit', 'churn_uplift_segments')
      - ref('churn_bandit', 'churn_uplift_drivers')
      - ref('churn_bandit', 'churn_diagnostics')
      - ref('churn_bandit', 'churn_data_quality')
      - ref('churn_bandit', 'churn_feature_drift')
      - ref('churn_bandit', 'churn_round_forecast')
      - ref('churn_bandit', 'churn_learning_costs')
      - ref('churn_bandit', 'churn_save_persistence')
      - ref('churn_bandit', 'churn_round_results')
      - ref('churn_bandit', 'churn_provisional_results')
      - ref('churn_bandit', 'churn_round_delivery')
      - ref('churn_bandit', 'churn_rates')
      - ref('churn_bandit', 'churn_feature_drift')
      - ref('churn_bandit', 'churn_data_quality')
