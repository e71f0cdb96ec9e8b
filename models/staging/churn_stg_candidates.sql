{{ churn_stage(
    'candidates',
    required={},
    optional={'customer_id': 'id', 'lifetime_value': 'number', 'window_revenue': 'number'},
    features=churn_setting('feature_columns'),
) }}
