{{ churn_stage(
    'contacts',
    required={'customer_id': 'id', 'contacted_at': 'timestamp', 'treatment': 'id'},
    optional={'probability': 'number'},
) }}
