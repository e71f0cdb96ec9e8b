{#
    Each input's columns and their kinds. `features` names the setting that lists its features. With
    none listed, an input that `has_attributes` and a valid_from gives all its other columns.
#}
{% macro churn_input_columns() %}
    {% set money = {'lifetime_value': 'number', 'window_revenue': 'number'} %}
    {{ return({
        'events': {
            'required': {'customer_id': 'key', 'event_at': 'timestamp'},
            'optional': {
                'event_type': 'name',
                'order_id': 'key',
                'product_id': 'key',
                'seller_id': 'key',
                'quantity': 'money',
                'unit_price': 'number',
                'amount': 'money',
                'currency': 'key',
                'event_id': 'key',
            },
        },
        'subscriptions': {
            'required': {'customer_id': 'key', 'started_at': 'timestamp', 'ended_at': 'timestamp'},
            'optional': {
                'end_reason': 'name',
                'monthly_price': 'money',
                'notice_at': 'timestamp',
                'contract_ends_at': 'timestamp',
                'currency': 'key',
                'subscription_id': 'key',
            },
        },
        'products': {
            'required': {'product_id': 'key'},
            'optional': {'price': 'number', 'category_0': 'text', 'category_1': 'text', 'category_2': 'text', 'currency': 'key'},
        },
        'contacts': {
            'required': {'customer_id': 'key', 'contacted_at': 'timestamp', 'treatment': 'name'},
            'optional': {'probability': 'number', 'cost': 'money', 'currency': 'key'},
        },
        'treatments': {
            'required': {'treatment': 'name', 'cost': 'number'},
            'optional': {'cost_if_retained': 'number', 'discount_rate': 'number', 'capacity': 'number', 'is_active': 'boolean', 'currency': 'key'},
        },
        'customers': {
            'required': {'customer_id': 'key'},
            'optional': {
                'valid_from': 'timestamp',
                'valid_to': 'timestamp',
                'is_deleted': 'boolean',
                'is_contactable': 'boolean',
                'lifetime_value': 'number',
            },
            'features': 'customer_attributes',
            'has_attributes': true,
        },
        'features': {
            'required': {'customer_id': 'key', 'valid_from': 'timestamp'},
            'optional': {},
            'has_attributes': true,
        },
        'eligibility': {
            'required': {'customer_id': 'key', 'treatment': 'name'},
            'optional': {},
        },
        'observations': {
            'required': {},
            'optional': dict({
                'treatment': 'name',
                'retained': 'boolean',
                'churned': 'boolean',
                'customer_id': 'key',
                'reference_date': 'date',
                'probability': 'number',
            }, **money),
            'features': 'feature_columns',
        },
        'candidates': {
            'required': {},
            'optional': dict({'customer_id': 'key', 'is_contactable': 'boolean'}, **money),
            'features': 'feature_columns',
        },
    }) }}
{% endmacro %}


{# Found under their usual names too: above all those whose loss would contact someone, or add up currencies. #}
{% macro churn_other_names(input, ours) %}
    {% set snapshot = {} %}
    {% for node in (graph.nodes.values() if execute and ours in ['valid_to', 'is_deleted'] else [])
        if node.resource_type == 'snapshot' %}
        {% do snapshot.update({node.name: (node.config.get('snapshot_meta_column_names') or {}).get('dbt_' ~ ours)}) %}
    {% endfor %}
    {% set valid_from = churn_setting('columns').get(input, {}).get('valid_from', '') | string | lower %}
    {{ return({
        'valid_to': ['dbt_valid_to', valid_from | replace('from', 'to') if 'from' in valid_from],
        'is_deleted': ['dbt_is_deleted', '_fivetran_deleted'],
        'is_contactable': ['is_contactable', 'contactable'],
        'currency': ['currency_code'],
        'churned': ['churn', 'is_churned', 'has_churned'],
    }.get(ours, []) | select | list + snapshot.values() | select | list) }}
{% endmacro %}
