with staged as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

shared_ids as (

    select * from {{ ref('churn_bandit', 'churn_shared_ids') }}

),

reloaded as (

    select * from {{ ref('churn_bandit', 'churn_reloaded_visits') }}

),

products as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_products') }}

),

-- A retry may be stamped later than the first try.
keyed_events as (

    select
        customer_id,
        min(event_at) as event_at,
        {{ churn_event_details() }}
    from staged
    where event_id is not null
    group by event_id, customer_id, {{ churn_event_details() }}

),

reloaded_events as (

    select
        staged.*,
        reloaded.loads,
        row_number() over (
            partition by staged.customer_id, staged.event_at, {{ churn_event_details() }}
            order by staged.event_at
        ) as copy_number
    from staged
    inner join reloaded
        on
            staged.customer_id = reloaded.customer_id
            and staged.event_at = reloaded.event_at
            and coalesce(staged.event_type, '') = reloaded.type_key
    where staged.event_id is null

),

events as {{ churn_inlined() }} (

    select * from keyed_events
    union all
    select
        customer_id,
        event_at,
        {{ churn_event_details() }}
    from reloaded_events
    where (copy_number - 1) % loads = 0
    union all
    select
        staged.customer_id,
        staged.event_at,
        {{ churn_event_details() }}
    from staged
    left join reloaded
        on
            staged.customer_id = reloaded.customer_id
            and staged.event_at = reloaded.event_at
            and coalesce(staged.event_type, '') = reloaded.type_key
    where
        staged.event_id is null
        and reloaded.customer_id is null
        -- The same event may have come once with its id and once without.
        and not exists (
            select 1 from keyed_events as keyed
            where
                keyed.customer_id = staged.customer_id
                and keyed.event_at = staged.event_at
                and keyed.event_type is not distinct from staged.event_type
                and keyed.product_id is not distinct from staged.product_id
                and keyed.amount is not distinct from staged.amount
        )

),

event_types as (

    select
        coalesce(event_type, '') as spelling,
        {{ churn_name_key('event_type') }} as event_type,
        coalesce({{ churn_is_purchase_type('event_type') }}, count(event_type) over () = 0)
            as is_purchase_type,
        {{ churn_is_refund_type('event_type') }} as is_refund_type,
        {{ churn_is_cart_type('event_type') }} as is_cart_type
    from (select distinct event_type from staged) as spellings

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
        event_types.is_refund_type,
        event_types.is_purchase_type
        or event_types.is_refund_type
        or (
            least(events.amount, events.quantity, events.unit_price) < 0
            and not event_types.is_cart_type
        ) is true as is_trade
    from events
    inner join event_types on coalesce(events.event_type, '') = event_types.spelling
    left join products on events.product_id = products.product_id
    left join shared_ids on events.customer_id = shared_ids.customer_id
    where
        events.customer_id is not null
        and shared_ids.customer_id is null
        and {{ churn_is_plausible('events.event_at') }}

),

signed as (

    select
        *,
        case when is_refund_type or quantity < 0 or line_value < 0 then -1 else 1 end as direction
    from valued

)

select
    customer_id,
    {{ churn_bucket() }} as bucket,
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
            then coalesce(order_id, cast(cast(event_at as date) as {{ dbt.type_string() }}))
    end as purchase_id,
    case when is_trade then direction * abs(line_value) end as amount,
    case when is_trade then direction * abs(quantity) end as items
from signed
{{ churn_in_bucket_order() }}
