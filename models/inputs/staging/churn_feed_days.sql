with events as (

    select
        event_date,
        count(*) as all_rows,
        count(*) filter (where is_purchase) as purchases
    from {{ ref('churn_bandit', 'churn_events') }}
    group by event_date

),

subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

counted as (

    select
        'events' as feed,
        event_date as feed_date,
        all_rows as volume
    from events
    union all
    select
        'purchases' as feed,
        event_date as feed_date,
        purchases as volume
    from events
    where purchases > 0 and not {{ churn_has_input('subscriptions') }}
    {% for feed, moment in [('starts', 'started_at'), ('ends', 'in_force_until')] %}
        union all
        select
            'subscription {{ feed }}' as feed,
            cast({{ moment }} as date) as feed_date,
            count(*) as volume
        from subscriptions
        where {{ churn_is_plausible(moment) }}
        group by cast({{ moment }} as date)
    {% endfor %}

),

usual as (

    select
        feed,
        percentile_disc(0.5) within group (order by volume) as volume
    from counted
    group by feed

),

judged as (

    select
        counted.*,
        -- A trickle from test accounts or misdated rows does not keep a feed alive.
        10 * counted.volume >= usual.volume as is_busy
    from counted
    inner join usual on counted.feed = usual.feed

)

select
    *,
    {{ churn_days_between(
        'lag(feed_date) over (partition by feed, is_busy order by feed_date)', 'feed_date'
    ) }} as days_since_like,
    {{ churn_days_between(
        'lag(feed_date) over (partition by feed order by feed_date)', 'feed_date'
    ) }} as days_since_any,
    sum(volume) over (partition by feed order by feed_date) - volume as rows_before,
    sum(volume) over (partition by feed order by feed_date desc) as rows_from_here
from judged
