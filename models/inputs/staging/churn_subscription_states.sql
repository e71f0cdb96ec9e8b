with listed as (

    select
        customer_id,
        ended_at,
        end_reason,
        monthly_price,
        notice_at,
        contract_ends_at,
        -- One export may have times of day, or ids, where another has none.
        min(started_at) over (
            partition by
                customer_id, coalesce(subscription_id, cast(started_at as {{ dbt.type_string() }})),
                cast(started_at as date)
        ) as started_at,
        coalesce(
            subscription_id,
            max(subscription_id) over (partition by customer_id, started_at, monthly_price)
        ) as subscription_id
    from {{ ref('churn_bandit', 'churn_stg_subscriptions') }}

),

staged as (

    select
        *,
        coalesce(subscription_id, cast(coalesce(
            monthly_price, max(monthly_price) over (partition by customer_id, started_at), 0
        ) as {{ dbt.type_string() }})) as plan_key,
        -- Systems write the year 9999 for "no end".
        case when ended_at < '2200-01-01' then ended_at end as real_end
    from listed
    where
        customer_id is not null
        and started_at is not null
        -- Without an id, a sign-up that failed cannot be told from the retry that worked.
        and (
            subscription_id is not null
            or cast(ended_at as date) is distinct from cast(started_at as date)
        )

),

states as (

    select
        customer_id,
        started_at,
        plan_key,
        real_end as ended_at,
        max({{ churn_bytewise('end_reason') }}) as end_reason,
        max(monthly_price) as monthly_price,
        count(distinct monthly_price) as prices,
        min(notice_at) as notice_at,
        max(cast(contract_ends_at as date))
        filter (where contract_ends_at between '1971-01-01' and '2200-01-01') as contract_end_date,
        -- An end supersedes an open state, and an end with a reason a merely scheduled one.
        case when real_end is null then 0 when count(end_reason) = 0 then 1 else 2 end as finality
    from staged
    group by customer_id, started_at, plan_key, real_end

)

select
    customer_id,
    started_at,
    plan_key,
    ended_at,
    end_reason,
    coalesce(monthly_price, max(monthly_price) over one_plan) as monthly_price,
    prices,
    coalesce(notice_at, min(notice_at) over one_plan) as notice_at,
    coalesce(contract_end_date, max(contract_end_date) over one_plan) as contract_end_date,
    finality < max(finality) over one_plan as is_superseded
from states
window one_plan as (partition by customer_id, started_at, plan_key)
