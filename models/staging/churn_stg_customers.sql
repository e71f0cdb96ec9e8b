{{ churn_stage(
    'customers',
    required={'customer_id': 'id'},
    optional={'valid_from': 'timestamp', 'is_contactable': 'boolean', 'lifetime_value': 'number'},
) }}
