{{ config(post_hook='{{ churn_bandit.churn_add_other_batches() }}') }}
{% set events = ref('churn_bandit', 'churn_events') %}
{% set features = churn_available(churn_window_features(), events) %}

with measured as (

    select
        customer_id,
        event_at,
        event_date,
        {% for feature in features %}
            {{ feature.sum or churn_sort_key('customer_id', feature.distinct) }}
                as {{ feature.name }},
        {% endfor %}
        {{ churn_sort_key('customer_id', 'case when is_purchase then event_date end') }}
            as purchase_day
    from {{ events }}
    where {{ churn_in_first_batch('customer_id', events) }}

)

-- A window holds as many distinct values as events whose value was last seen before it opened.
-- So one sort per feature serves every date, and no window needs a count(distinct).
select
    customer_id,
    event_at,
    event_date,
    {% for feature in features %}
        {% if feature.sum %}
            {{ feature.name }},
        {% else %}
            case
                when {{ feature.name }} is not null
                    then
                        lag(event_date, 1, {{ churn_never() }})
                            over (partition by {{ feature.name }} order by event_at)
            end as {{ feature.name }},
        {% endif %}
    {% endfor %}
    case
        when
            purchase_day is not null
            and row_number() over (partition by purchase_day order by event_at) = 1
            then event_date
    end as purchase_date
from measured
