-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}
{% set limits = churn_limits() %}

with events as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

purchase_types as (

    select coalesce(event_type, '') as type_key
    from (select distinct event_type from events) as spellings
    where event_type is null or {{ churn_is_purchase_type('event_type') }}

),

purchase_lines as {{ churn_inlined() }} (

    select events.*
    from events
    inner join purchase_types on coalesce(events.event_type, '') = purchase_types.type_key
    where events.customer_id is not null and not {{ churn_has_input('subscriptions') }}

),

-- Counting purchases is slow, and needless unless some id has that many lines.
suspicion as (

    select true as is_suspected
    from (
        select count(*) as line_count from purchase_lines
        group by customer_id
    ) as counted
    having max(line_count) > {{ limits.shared_id_share }} * sum(line_count)

),

lines_by_buyer as (

    select
        purchase_lines.customer_id,
        count(*) as purchase_lines,
        count(distinct coalesce(
            purchase_lines.order_id, cast(purchase_lines.event_at as {{ dbt.type_string() }})
        )) as moments,
        count(purchase_lines.order_id) = 0 as lacks_orders
    from purchase_lines
    inner join suspicion on suspicion.is_suspected
    group by purchase_lines.customer_id

),

days as (

    select count(distinct cast(event_at as date)) as day_count from events

),

-- Dates alone show at most one purchase a day, so for an id that is there every day, lines count.
buyers as (

    select
        bought.customer_id,
        bought.purchase_lines,
        case
            when
                bought.lacks_orders
                and bought.moments between 0.9 * days.day_count and days.day_count
                then bought.purchase_lines
            else bought.moments
        end as purchases
    from lines_by_buyer as bought
    cross join days

),

ranked as (

    select
        purchases,
        sum(purchase_lines) over () as all_lines,
        row_number() over (order by purchases desc) - 3 as place,
        count(*) over () as customers
    from buyers

),

-- The 99th percentile, but never one of the top two.
heavy_buyers as (

    select
        greatest(max(purchases), 10) as purchases,
        max(all_lines) as all_lines
    from ranked
    where place >= 0 and place + 3 > customers / 100.0

)

select buyers.*
from buyers
inner join heavy_buyers
    on
        buyers.purchases > {{ limits.shared_id_multiple }} * heavy_buyers.purchases
        and buyers.purchase_lines > {{ limits.shared_id_share }} * heavy_buyers.all_lines
