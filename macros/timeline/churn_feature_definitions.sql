{#
    To add a feature, add a line to one of these lists. A feature is left out when the column of
    churn_events that it `needs` is empty.
#}

{# Aggregates of churn_events over the window. Each also gives <name>_trend. #}
{% macro churn_window_features() %}
    {{ return([
        {'name': 'products_seen', 'needs': 'product_id', 'aggregate': 'count(product_id)'},
        {'name': 'distinct_products', 'needs': 'product_id', 'aggregate': 'count(distinct product_id)'},
        {'name': 'distinct_categories_0', 'needs': 'category_0', 'aggregate': 'count(distinct category_0)'},
        {'name': 'distinct_categories_1', 'needs': 'category_1', 'aggregate': 'count(distinct category_1)'},
        {'name': 'distinct_categories_2', 'needs': 'category_2', 'aggregate': 'count(distinct category_2)'},
        {'name': 'distinct_sellers', 'needs': 'seller_id', 'aggregate': 'count(distinct seller_id)'},
        {'name': 'amount_bought', 'needs': 'amount', 'aggregate': 'sum(amount)'},
        {'name': 'items_bought', 'needs': 'items', 'aggregate': 'sum(items)'},
        {'name': 'purchases', 'needs': 'purchase_id', 'aggregate': 'count(distinct purchase_id)'},
    ]) }}
{% endmacro %}


{# Aggregates of all of a customer's events before reference_date. #}
{% macro churn_lifetime_features() %}
    {% set tenure = '(reference_date - min(event_date))' %}
    {% set purchases = 'count(distinct purchase_id)' %}
    {% set purchase_date = 'case when is_purchase then event_date end' %}
    {% set purchase_span = 'max(' ~ purchase_date ~ ') - min(' ~ purchase_date ~ ')' %}
    {% set purchase_gaps = 'count(distinct ' ~ purchase_date ~ ') - 1' %}
    {{ return([
        {'name': 'lifetime_amount', 'needs': 'amount', 'aggregate': 'sum(amount)'},
        {'name': 'lifetime_purchases', 'needs': 'purchase_id', 'aggregate': purchases},
        {'name': 'tenure_days', 'needs': 'event_at', 'aggregate': tenure},
        {'name': 'amount_per_day', 'needs': 'amount', 'aggregate': churn_ratio('sum(amount)', tenure)},
        {'name': 'purchases_per_day', 'needs': 'purchase_id', 'aggregate': churn_ratio(purchases, tenure)},
        {'name': 'days_since_last_purchase', 'needs': 'purchase_id', 'aggregate': 'reference_date - max(' ~ purchase_date ~ ')'},
        {'name': 'days_since_last_event', 'needs': 'event_at', 'aggregate': 'reference_date - max(event_date)'},
        {'name': 'usual_purchase_gap_days', 'needs': 'purchase_id', 'aggregate': churn_ratio(purchase_span, purchase_gaps)},
    ]) }}
{% endmacro %}


{# Aggregates of a customer's churn_contacts before reference_date. #}
{% macro churn_contact_features() %}
    {{ return([
        {'name': 'earlier_contacts', 'aggregate': 'count(contact_date)'},
        {'name': 'days_since_last_contact', 'aggregate': 'reference_date - max(contact_date)'},
    ]) }}
{% endmacro %}
