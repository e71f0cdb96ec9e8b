-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}
{% set stretch = churn_limits().reloaded_rows %}

with events as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}
    where event_id is null and customer_id is not null and event_at is not null

),

-- A visit is a customer and a moment. It can have been loaded as often as its rarest line.
-- Types are judged apart, since each may come from an export of its own.
visits as (

    select
        type_key,
        customer_id,
        event_at,
        min(copies) as copies
    from (
        select
            coalesce(event_type, '') as type_key,
            customer_id,
            event_at,
            count(*) as copies
        from events
        group by customer_id, event_at, {{ churn_event_details() }}
    ) as event_lines
    group by type_key, customer_id, event_at

),

days as (

    select
        type_key,
        cast(event_at as date) as event_date,
        max(copies) > 1 as has_repeats,
        min(copies) as least_copies
    from visits
    group by type_key, cast(event_at as date)

),

-- A day without repeats only has to end a stretch, so one row stands for it.
in_order as (

    select visits.*
    from visits
    inner join days
        on visits.type_key = days.type_key and cast(visits.event_at as date) = days.event_date
    where days.has_repeats
    union all
    select
        type_key,
        '' as customer_id,
        event_date as event_at,
        1 as copies
    from days
    where not has_repeats

),

-- Chance repeats stand alone. In a reloaded stretch, every visit is repeated.
stretches as (

    select
        *,
        case
            when
                count(*) over ahead
                = greatest(least({{ stretch }}, count(*) over (partition by type_key)), 3)
                then min(copies) over ahead
        end as loads
    from in_order
    window ahead as (
        partition by type_key
        order by event_at, {{ churn_bytewise('customer_id') }}
        rows between current row and {{ stretch - 1 }} following
    )

),

loaded as (

    select
        type_key,
        customer_id,
        event_at,
        max(loads) over (
            partition by type_key
            order by event_at, {{ churn_bytewise('customer_id') }}
            rows between {{ stretch - 1 }} preceding and current row
        ) as loads
    from stretches

),

reloaded_days as (

    select
        cast(event_at as date) as event_date,
        min(loads) as loads
    from loaded
    where loads > 1
    group by cast(event_at as date)

),

reloaded as (

    select * from loaded
    where loads > 1
    union all
    -- A rare type has no stretch of its own, but goes with the others on a day when it all repeats.
    select
        visits.type_key,
        visits.customer_id,
        visits.event_at,
        reloaded_days.loads
    from visits
    inner join days
        on visits.type_key = days.type_key and cast(visits.event_at as date) = days.event_date
    inner join reloaded_days on days.event_date = reloaded_days.event_date
    where days.least_copies >= reloaded_days.loads

)

select
    type_key,
    customer_id,
    event_at,
    max(loads) as loads
from reloaded
group by type_key, customer_id, event_at
