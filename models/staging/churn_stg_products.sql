{{ churn_stage(
    'products',
    required={'product_id': 'id'},
    optional={'price': 'number', 'category_0': 'text', 'category_1': 'text', 'category_2': 'text'},
) }}
