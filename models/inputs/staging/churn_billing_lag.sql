with events as (

    select * from {{ ref('churn_bandit', 'churn_events') }}

),

subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

silence as (

    select
        started.ends_before as starts_on,
        least({{ churn_days_between('started.ends_before', 'used.ends_before') }}, 30)
            as length_days
    from {{ ref('churn_bandit', 'churn_feeds').render() }} as started
    inner join {{ ref('churn_bandit', 'churn_feeds').render() }} as used
        on started.feed = 'subscription starts' and used.feed = 'events'

),

unbilled as (

    select distinct
        events.customer_id,
        events.event_date >= silence.starts_on as is_since
    from events
    inner join silence
        on
            events.event_date >= silence.starts_on - silence.length_days
            and events.event_date < silence.starts_on + silence.length_days
    left join subscriptions
        on
            events.customer_id = subscriptions.customer_id
            and {{ churn_is_in_force('subscriptions', 'events.event_at') }}
    where subscriptions.customer_id is null

),

counted as (

    select
        count(*) filter (where is_since) as users_since,
        count(*) filter (where not is_since) as users_before,
        (
            select count(*) from subscriptions
            inner join silence
                on subscriptions.started_at >= silence.starts_on - silence.length_days
        ) as usual_starts
    from unbilled

)

-- Ends may be written in advance, so only the starts show a lag. Had selling merely paused, use
-- would not go on without them.
select users_since - users_before > greatest(users_before, usual_starts / 4.0, 20) as is_lagging
from counted
