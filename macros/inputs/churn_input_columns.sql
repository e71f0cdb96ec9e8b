{#
    Each input's columns and their kinds. `features` names the setting that lists its features. With
    none listed, an input that `has_attributes` and a valid_from gives all its other columns.
#}
{% macro churn_input_columns() %}
    {% set money = {'lifetime_value': 'number', 'window_revenue': 'number'} %}
    {{ return({
        'events': {
            'required': {'customer_id': 'id', 'event_at': 'timestamp'},
            'optional': {
                'event_type': 'id',
                'order_id': 'id',
                'product_id': 'id',
                'seller_id': 'id',
                'quantity': 'money',
                'unit_price': 'number',
                'amount': 'money',
            },
        },
        'subscriptions': {
            'required': {'customer_id': 'id', 'started_at': 'timestamp', 'ended_at': 'timestamp'},
            'optional': {'end_reason': 'id', 'monthly_price': 'money', 'notice_at': 'timestamp', 'contract_ends_at': 'timestamp'},
        },
        'products': {
            'required': {'product_id': 'id'},
            'optional': {'price': 'number', 'category_0': 'text', 'category_1': 'text', 'category_2': 'text'},
        },
        'contacts': {
            'required': {'customer_id': 'id', 'contacted_at': 'timestamp', 'treatment': 'id'},
            'optional': {'probability': 'number', 'cost': 'money'},
        },
        'treatments': {
            'required': {'treatment': 'id', 'cost': 'number'},
            'optional': {'cost_if_retained': 'number', 'discount_rate': 'number', 'capacity': 'number', 'is_active': 'boolean'},
        },
        'customers': {
            'required': {'customer_id': 'id'},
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
            'required': {'customer_id': 'id', 'valid_from': 'timestamp'},
            'optional': {},
            'has_attributes': true,
        },
        'eligibility': {
            'required': {'customer_id': 'id', 'treatment': 'id'},
            'optional': {},
        },
        'observations': {
            'required': {'treatment': 'id', 'retained': 'boolean'},
            'optional': dict({'customer_id': 'id', 'reference_date': 'date', 'probability': 'number'}, **money),
            'features': 'feature_columns',
        },
        'candidates': {
            'required': {},
            'optional': dict({'customer_id': 'id', 'is_contactable': 'boolean'}, **money),
            'features': 'feature_columns',
        },
    }) }}
{% endmacro %}


{# Missing a deletion or an opt-out would contact someone, so these are found under their usual names too. #}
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
    }.get(ours, []) | select | list + snapshot.values() | select | list) }}
{% endmacro %}
