{{ churn_stage(
    'subscriptions',
    required={'customer_id': 'id', 'started_at': 'timestamp', 'ended_at': 'timestamp'},
    optional={
        'end_reason': 'id',
        'monthly_price': 'money',
        'notice_at': 'timestamp',
        'contract_ends_at': 'timestamp',
    },
) }}
