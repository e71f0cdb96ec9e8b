{#
    What "active", "churned" and "revenue" mean. Each macro gets the name of a relation of customers and
    dates, and is used for every date: past campaigns, training and the decision alike.
#}

{# From customer_id and reference_date: the rows that were active, with total_bought. #}
{% macro churn_active(customer_dates) %}
    {{ return(adapter.dispatch('churn_active', 'churn_bandit')(customer_dates)) }}
{% endmacro %}

{% macro default__churn_active(customer_dates) %}
    {{ churn_subscribed(customer_dates) if churn_has_input('subscriptions') else churn_spent_enough(customer_dates) }}
{% endmacro %}

{% macro churn_subscribed(customer_dates) %}
    select
        customer_dates.customer_id,
        customer_dates.reference_date,
        cast(sum(subscriptions.monthly_price) as {{ churn_double() }}) * {{ churn_window_length_in_days() * 12 / 365.25 }} as total_bought
    from {{ customer_dates }} as customer_dates
    inner join {{ ref('churn_bandit', 'churn_subscriptions').render() }} as subscriptions
        on
            customer_dates.customer_id = subscriptions.customer_id
            and {{ churn_is_in_force('subscriptions', 'customer_dates.reference_date') }}
    group by customer_dates.customer_id, customer_dates.reference_date
{% endmacro %}

{% macro churn_spent_enough(customer_dates) %}
    select
        customer_dates.customer_id,
        customer_dates.reference_date,
        coalesce(sum(events.amount), 0) as total_bought
    from {{ customer_dates }} as customer_dates
    inner join {{ ref('churn_bandit', 'churn_events').render() }} as events
        on
            customer_dates.customer_id = events.customer_id
            and events.event_at >= {{ churn_window_start('customer_dates.reference_date') }}
            and events.event_at < customer_dates.reference_date
    where events.is_purchase or events.is_return
    group by customer_dates.customer_id, customer_dates.reference_date
    having coalesce(sum(events.amount), 0) >= {{ churn_setting('active_amount') }}
{% endmacro %}


{#
    From customer_id, reference_date, window_start and window_end: every row, with churned (1 or 0)
    and settled_at, the moment after which no contact could change it (null: the window's end).
#}
{% macro churn_churned(customer_windows) %}
    {{ return(adapter.dispatch('churn_churned', 'churn_bandit')(customer_windows)) }}
{% endmacro %}

{% macro default__churn_churned(customer_windows) %}
    {{ churn_unsubscribed(customer_windows) if churn_has_input('subscriptions') else churn_bought_nothing(customer_windows) }}
{% endmacro %}

{% macro churn_unsubscribed(customer_windows) %}
    {% set is_kept = 'bool_or(' ~ churn_is_in_force('subscriptions', 'customer_windows.window_end') ~ ')' %}
    select
        customer_windows.customer_id,
        customer_windows.reference_date,
        case when {{ is_kept }} then 0 else 1 end as churned,
        case when not {{ is_kept }} then max(subscriptions.lapsed_at) end as settled_at
    from {{ customer_windows }} as customer_windows
    left join {{ ref('churn_bandit', 'churn_subscriptions').render() }} as subscriptions
        on
            customer_windows.customer_id = subscriptions.customer_id
            and customer_windows.window_end >= subscriptions.started_at
    group by customer_windows.customer_id, customer_windows.reference_date
{% endmacro %}

{% macro churn_bought_nothing(customer_windows) %}
    select
        customer_windows.customer_id,
        customer_windows.reference_date,
        case when min(events.event_at) is null then 1 else 0 end as churned,
        min(events.event_at) as settled_at
    from {{ customer_windows }} as customer_windows
    left join {{ ref('churn_bandit', 'churn_events').render() }} as events
        on
            customer_windows.customer_id = events.customer_id
            and events.is_purchase
            and events.event_at >= customer_windows.window_start
            and events.event_at < customer_windows.window_end
    group by customer_windows.customer_id, customer_windows.reference_date
{% endmacro %}


{# From customer_id, window_start and window_end: the rows that brought any, with revenue. #}
{% macro churn_revenue(customer_windows) %}
    {{ return(adapter.dispatch('churn_revenue', 'churn_bandit')(customer_windows)) }}
{% endmacro %}

{% macro default__churn_revenue(customer_windows) %}
    select
        customer_windows.customer_id,
        customer_windows.window_start,
        customer_windows.window_end,
    {% if churn_has_input('subscriptions') %}
        cast(sum(subscriptions.monthly_price * {{ churn_days_between(
            'greatest(subscriptions.started_at, customer_windows.window_start)',
            'least(subscriptions.in_force_until, customer_windows.window_end)'
        ) }}) as {{ churn_double() }}) * 12 / 365.25 as revenue
    from {{ customer_windows }} as customer_windows
    inner join {{ ref('churn_bandit', 'churn_subscriptions').render() }} as subscriptions
        on
            customer_windows.customer_id = subscriptions.customer_id
            and subscriptions.started_at < customer_windows.window_end
            and coalesce(subscriptions.in_force_until > customer_windows.window_start, true)
    {% else %}
        sum(events.amount) as revenue
    from {{ customer_windows }} as customer_windows
    inner join {{ ref('churn_bandit', 'churn_events').render() }} as events
        on
            customer_windows.customer_id = events.customer_id
            and events.amount is not null
            and events.event_at >= customer_windows.window_start
            and events.event_at < customer_windows.window_end
    {% endif %}
    group by customer_windows.customer_id, customer_windows.window_start, customer_windows.window_end
{% endmacro %}
