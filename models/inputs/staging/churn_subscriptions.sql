-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}

with subscriptions as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_subscriptions') }}
    where customer_id is not null and started_at is not null

),

-- Many systems end a plan on the 31st and start the next on the 1st. That is no gap.
renewals as (

    select
        ended.customer_id,
        ended.ended_at,
        min(renewed.started_at) as renewed_at
    from subscriptions as ended
    inner join subscriptions as renewed
        on
            ended.customer_id = renewed.customer_id
            and ended.ended_at <= renewed.started_at
            and cast(ended.ended_at as date) >= cast(renewed.started_at as date) - 1
    group by ended.customer_id, ended.ended_at

),

bridged as (

    select
        subscriptions.*,
        coalesce(renewals.renewed_at, subscriptions.ended_at) as in_force_until
    from subscriptions
    left join renewals
        on
            subscriptions.customer_id = renewals.customer_id
            and subscriptions.ended_at = renewals.ended_at

),

lapses as (

    select distinct
        bridged.customer_id,
        bridged.in_force_until as lapsed_at
    from bridged
    where
        not exists (
            select 1
            from bridged as other_plans
            where
                other_plans.customer_id = bridged.customer_id
                and {{ churn_is_in_force('other_plans', 'bridged.in_force_until') }}
        )

)

select
    bridged.customer_id,
    bridged.started_at,
    bridged.in_force_until,
    lapses.lapsed_at,
    bridged.end_reason,
    {{ churn_kind_of('bridged.end_reason') }} as churn_kind,
    bridged.monthly_price,
    bridged.notice_at,
    case
        when bridged.contract_ends_at between '1971-01-01' and '2200-01-01'
            then cast(bridged.contract_ends_at as date)
    end as contract_end_date
from bridged
left join lapses
    on bridged.customer_id = lapses.customer_id and bridged.in_force_until = lapses.lapsed_at
