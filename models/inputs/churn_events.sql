-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}

with events as (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

products as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_products') }}

),

event_types as (

    select count(event_type) > 0 as is_typed from events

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
        coalesce({{ churn_is_purchase_type('events.event_type') }}, not event_types.is_typed)
            as is_trade
    from events
    cross join event_types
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
