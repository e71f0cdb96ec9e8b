{#
    To add a feature, add an entry to one of these lists. It is left out when the column that it
    `needs` is empty. Segments and charts call it by its `label`, and say `missing` where it is null.
    They write "over 5 purchases" but, where `is_count` is false, "spend over 5", and they avoid a
    feature that `is_obscure`. One that `grows` with time or our own contacts raises no drift warning.
#}

{# Aggregates of churn_events in the window. Each also gives <name>_trend. #}
{% macro churn_window_features() %}
    {{ return([
        {'name': 'products_seen', 'label': 'product views and buys',
            'needs': 'product_id', 'aggregate': 'count(product_id)'},
        {'name': 'distinct_products', 'label': 'products seen or bought',
            'needs': 'product_id', 'aggregate': 'count(distinct product_id)'},
        {'name': 'distinct_categories_0', 'label': 'departments seen or bought',
            'needs': 'category_0', 'aggregate': 'count(distinct category_0)'},
        {'name': 'distinct_categories_1', 'label': 'categories seen or bought',
            'needs': 'category_1', 'aggregate': 'count(distinct category_1)'},
        {'name': 'distinct_categories_2', 'label': 'subcategories seen or bought', 'is_obscure': true,
            'needs': 'category_2', 'aggregate': 'count(distinct category_2)'},
        {'name': 'distinct_sellers', 'label': 'sellers seen or bought', 'is_obscure': true,
            'needs': 'seller_id', 'aggregate': 'count(distinct seller_id)'},
        {'name': 'amount_bought', 'label': 'spend', 'is_count': false,
            'needs': 'amount', 'aggregate': 'sum(amount)'},
        {'name': 'items_bought', 'label': 'items bought',
            'needs': 'items', 'aggregate': 'sum(items)'},
        {'name': 'purchases', 'label': 'purchases',
            'needs': 'purchase_id', 'aggregate': 'count(distinct purchase_id)'},
    ] + churn_usage_features()) }}
{% endmacro %}


{# Beside subscriptions: all events, and each of the ten commonest types. #}
{% macro churn_usage_features() %}
    {% set events, run = ref('churn_bandit', 'churn_events'), ref('churn_bandit', 'churn_run') %}
    {% if not churn_has_input('subscriptions') or not churn_column_names(run) %}
        {{ return([]) }}
    {% endif %}
    {% set features = [{'name': 'events', 'label': 'events', 'needs': 'event_at', 'aggregate': 'count(*)'}] %}
    {% for row in run_query(
        'select event_type from ' ~ events ~ ' inner join ' ~ run ~ ' on event_at < reference_date '
        ~ 'where event_type is not null group by event_type order by count(*) desc, ' ~ churn_bytewise('event_type') ~ ' limit 10'
    ).rows %}
        {% do features.append({
            'name': 'events_' ~ (modules.re.sub('[^a-z0-9]+', '_', row[0])[:30].strip('_') or loop.index),
            'label': row[0] | replace('_', ' ') ~ ' events',
            'needs': 'event_at',
            'aggregate': 'count(case when event_type = ' ~ churn_text(row[0]) ~ ' then 1 end)',
        }) %}
    {% endfor %}
    {{ return(features | unique(attribute='name') | sort(attribute='name')) }}
{% endmacro %}


{# Aggregates of all a customer's churn_events before reference_date. #}
{% macro churn_lifetime_features() %}
    {% set tenure = churn_days_between('min(event_date)', 'reference_date') %}
    {% set purchases = 'count(distinct purchase_id)' %}
    {% set purchase_date = 'case when is_purchase then event_date end' %}
    {% set purchase_span = churn_days_between('min(' ~ purchase_date ~ ')', 'max(' ~ purchase_date ~ ')') %}
    {{ return([
        {'name': 'lifetime_amount', 'label': 'lifetime spend', 'is_count': false, 'grows': true,
            'needs': 'amount', 'aggregate': 'sum(amount)'},
        {'name': 'lifetime_purchases', 'label': 'lifetime purchases', 'grows': true,
            'needs': 'purchase_id', 'aggregate': purchases},
        {'name': 'tenure_days', 'label': 'days since first seen', 'missing': 'never seen', 'grows': true,
            'needs': 'event_at', 'aggregate': tenure},
        {'name': 'amount_per_day', 'label': 'spend per day', 'is_count': false, 'is_obscure': true, 'grows': true,
            'needs': 'amount', 'aggregate': churn_ratio('sum(amount)', tenure)},
        {'name': 'purchases_per_day', 'label': 'purchases per day', 'is_obscure': true, 'grows': true,
            'needs': 'purchase_id', 'aggregate': churn_ratio(purchases, tenure)},
        {'name': 'days_since_last_purchase', 'label': 'days since last purchase', 'missing': 'no purchase yet',
            'needs': 'purchase_id', 'aggregate': churn_days_between('max(' ~ purchase_date ~ ')', 'reference_date')},
        {'name': 'days_since_last_event', 'label': 'days since last seen', 'missing': 'never seen',
            'needs': 'event_at', 'aggregate': churn_days_between('max(event_date)', 'reference_date')},
        {'name': 'usual_purchase_gap_days', 'label': 'usual days between purchases', 'missing': 'no repeat purchase', 'grows': true,
            'needs': 'purchase_id', 'aggregate': churn_ratio(purchase_span, 'count(distinct ' ~ purchase_date ~ ') - 1')},
    ]) }}
{% endmacro %}


{# Aggregates of the churn_subscriptions that a customer had started. No later end is in sight. #}
{% macro churn_subscription_features() %}
    {{ return([
        {'name': 'subscription_tenure_days', 'label': 'days subscribed', 'grows': true,
            'needs': 'started_at', 'aggregate': churn_days_between('min(started_at)', 'reference_date')},
        {'name': 'monthly_price', 'label': 'monthly price', 'is_count': false,
            'needs': 'monthly_price', 'aggregate': 'sum(case when is_in_force then monthly_price end)'},
        {'name': 'days_to_contract_end', 'label': 'days left on contract', 'missing': 'no fixed term',
            'needs': 'contract_end_date', 'aggregate': churn_days_between('reference_date', 'min(case when is_in_force then contract_end_date end)')},
        {'name': 'earlier_lapses', 'label': 'earlier lapses', 'grows': true,
            'needs': 'started_at', 'aggregate': 'count(distinct lapsed_at)'},
        {'name': 'has_given_notice', 'label': 'notice given', 'is_count': false,
            'needs': 'started_at', 'aggregate': 'min(case when is_in_force and notice_at is null then 0 else 1 end)'},
    ]) }}
{% endmacro %}


{# Aggregates of a customer's churn_contacts before reference_date. #}
{% macro churn_contact_features() %}
    {{ return([
        {'name': 'earlier_contacts', 'label': 'earlier contacts', 'grows': true,
            'aggregate': 'count(contact_date)'},
        {'name': 'days_since_last_contact', 'label': 'days since last contact', 'missing': 'never contacted', 'grows': true,
            'aggregate': churn_days_between('max(contact_date)', 'reference_date')},
    ]) }}
{% endmacro %}
