{% set given_date = churn_setting('reference_date') %}
{% set labelled = 'subscription_days' if churn_has_input('subscriptions') else 'event_days' %}

with subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

feeds as (

    select * from {{ ref('churn_bandit', 'churn_feeds') }}

),

event_days as (

    select distinct event_date from {{ ref('churn_bandit', 'churn_events') }}

),

subscription_days as (

    select cast(started_at as date) as event_date from subscriptions
    union
    select cast(in_force_until as date) as event_date from subscriptions

),

-- A few rows long before the rest are no history.
after_strays as (

    select counted.feed_date
    from {{ ref('churn_bandit', 'churn_feed_days').render() }} as counted
    inner join feeds on counted.feed = feeds.feed
    where
        counted.feed = 'events'
        and counted.rows_before <= least(25, counted.rows_from_here / 50.0)
        and {{ churn_is_too_silent('feeds', 'counted.days_since_any') }}

),

span as (

    select
        greatest(
            min(event_date),
            (select max(after_strays.feed_date) from after_strays),
            (select min(seen.event_date) from subscription_days as seen)
        ) as data_start,
        least(coalesce(
            (
                select feeds.ends_before from feeds
                where feeds.feed = 'events'
            ),
            -- Subscriptions stay in force without news, so only an unusual silence ends them.
            (
                select max(feeds.ends_before) from feeds
                having bool_and(
                    {{ churn_is_too_silent(
                        'feeds', churn_days_between('feeds.ends_before', churn_today())
                    ) }}
                )
            )
        ), {{ churn_today() }}) as data_end
    from event_days

),

decided as (

    select
        span.*,
        {% if given_date %}
            cast({{ churn_text(given_date) }} as date) as reference_date
        {% else %}
            span.data_end as reference_date
        {% endif %}
    from span

),

run as (

    select
        decided.*,
        -- Training stops here, so that nothing from the decision date on can reach a model.
        (
            select max(seen.event_date) + 1
            from {{ labelled }} as seen
            where seen.event_date < least(decided.reference_date, decided.data_end)
        ) as known_until,
        -- A table may keep only recent leavers. The time before the first would look free of churn.
        (select cast(min(subscriptions.lapsed_at) as date) from subscriptions) as first_lapse_date,
        (
            select cast(max(contacts.contacted_at) as date)
            from contacts
            where
                contacts.contacted_at
                < {{ 'decided.reference_date' if given_date else churn_today() }}
        ) as last_contact_date
    from decided

)

select * from run
