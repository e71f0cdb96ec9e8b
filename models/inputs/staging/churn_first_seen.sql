with events as (

    select * from {{ ref('churn_bandit', 'churn_events') }}

),

subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

sightings as (

    select
        customer_id,
        event_date
    from events
    union all
    select
        customer_id,
        cast(started_at as date) as event_date
    from subscriptions

)

select
    customer_id,
    min(event_date) as first_seen_date
from sightings
group by customer_id
