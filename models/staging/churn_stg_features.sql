{{ churn_stage(
    'features',
    required={'customer_id': 'id', 'valid_from': 'timestamp'},
    has_attributes=true,
) }}
