{{ churn_stage(
    'customers',
    required={'customer_id': 'id'},
    optional={'valid_from': 'timestamp', 'is_contactable': 'boolean', 'lifetime_value': 'number'},
    features=churn_setting('customer_attributes'),
    has_attributes=true,
) }}
