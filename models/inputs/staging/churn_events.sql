-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}

with events as (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

products as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_products') }}

),

event_types as (

    select
        coalesce(event_type, '') as spelling,
        {{ churn_name_key('event_type') }} as event_type,
        coalesce({{ churn_is_purchase_type('event_type') }}, count(event_type) over () = 0)
            as is_trade
    from (select distinct event_type from events) as spellings

),

valued as (

    select
        events.customer_id,
        events.event_at,
        events.order_id,
        events.product_id,
        events.seller_id,
        products.category_0,
        products.category_1,
        products.category_2,
        coalesce(events.quantity, 1) as quantity,
        coalesce(
            events.amount,
            cast(
                coalesce(events.quantity, 1) * coalesce(events.unit_price, products.price)
                as decimal(18, 4)
            )
        ) as line_value,
        event_types.event_type,
        event_types.is_trade
    from events
    inner join event_types on coalesce(events.event_type, '') = event_types.spelling
    left join products on events.product_id = products.product_id
    where events.customer_id is not null and {{ churn_is_plausible('events.event_at') }}

),

signed as (

    select
        *,
        case when quantity < 0 or line_value < 0 then -1 else 1 end as direction
    from valued

)

select
    customer_id,
    event_at,
    cast(event_at as date) as event_date,
    event_type,
    product_id,
    seller_id,
    category_0,
    category_1,
    category_2,
    is_trade and direction > 0 as is_purchase,
    is_trade and direction < 0 as is_return,
    case
        when is_trade and direction > 0
            then coalesce(order_id, cast(cast(event_at as date) as text))
    end as purchase_id,
    case when is_trade then direction * abs(line_value) end as amount,
    case when is_trade then direction * abs(quantity) end as items
from signed
