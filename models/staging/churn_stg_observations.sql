{{ churn_stage(
    'observations',
    required={'treatment': 'id', 'retained': 'boolean'},
    optional={
        'customer_id': 'id',
        'reference_date': 'date',
        'probability': 'number',
        'lifetime_value': 'number',
        'window_revenue': 'number',
    },
    features=churn_setting('feature_columns'),
) }}
