-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}
{% set limits = churn_limits() %}

with events as (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

lines_by_buyer as (

    select
        customer_id,
        count(*) as purchase_lines,
        count(distinct coalesce(order_id, cast(event_at as {{ dbt.type_string() }}))) as moments,
        count(order_id) = 0 as lacks_orders
    from events
    where
        customer_id is not null
        and not {{ churn_has_input('subscriptions') }}
        and (
            event_type is null
            or event_type in (
                select spellings.event_type
                from (select distinct events.event_type from events) as spellings
                where {{ churn_is_purchase_type('spellings.event_type') }}
            )
        )
    group by customer_id

),

-- Dates alone show at most one purchase a day, so for an id that is there every day, lines count.
buyers as (

    select
        customer_id,
        purchase_lines,
        case
            when
                lacks_orders
                and moments >= 0.9 * (select count(distinct seen.event_at) from events as seen)
                then purchase_lines
            else moments
        end as purchases
    from lines_by_buyer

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
