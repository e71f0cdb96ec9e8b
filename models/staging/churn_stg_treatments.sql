{{ churn_stage(
    'treatments',
    required={'treatment': 'id', 'cost': 'number'},
    optional={
        'cost_if_retained': 'number',
        'discount_rate': 'number',
        'capacity': 'number',
        'is_active': 'boolean',
    },
) }}
