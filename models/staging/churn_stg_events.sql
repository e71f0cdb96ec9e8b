{{ churn_stage(
    'events',
    required={'customer_id': 'id', 'event_at': 'timestamp'},
    optional={
        'event_type': 'id',
        'order_id': 'id',
        'product_id': 'id',
        'seller_id': 'id',
        'quantity': 'money',
        'unit_price': 'number',
        'amount': 'money',
    },
) }}
