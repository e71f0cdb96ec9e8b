-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}

with states as (

    select * from {{ ref('churn_bandit', 'churn_subscription_states') }}

),

subscriptions as (

    select * from states
    where
        not is_superseded
        and coalesce(cast(ended_at as date) > cast(started_at as date), true)

),

notice_periods as (

    select coalesce(percentile_disc(0.95) within group (order by notice_days), 92) as usual_days
    from (
        select {{ churn_days_between('notice_at', 'ended_at') }} as notice_days
        from subscriptions
    ) as carried_out
    where notice_days between 0 and {{ churn_limits().notice_days }}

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

prices_before as (

    select
        customer_id,
        in_force_until,
        max(monthly_price) as monthly_price
    from bridged
    group by customer_id, in_force_until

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
    prices_before.monthly_price as price_before,
    bridged.notice_at,
    -- A notice that outlives both its contract and the usual period was taken back.
    case
        when
            bridged.ended_at > {{ churn_today() }}
            or {{ churn_days_between('bridged.notice_at', 'bridged.ended_at') }}
            <= {{ churn_limits().notice_days }}
            then cast(bridged.ended_at as date) + 1
        when bridged.notice_at < '2200-01-01'
            then greatest(
                cast(bridged.notice_at as date) + cast(notice_periods.usual_days as integer),
                bridged.contract_end_date
            ) + 31
    end as notice_until,
    bridged.contract_end_date
from bridged
cross join notice_periods
left join prices_before
    on
        bridged.customer_id = prices_before.customer_id
        and bridged.started_at = prices_before.in_force_until
left join lapses
    on bridged.customer_id = lapses.customer_id and bridged.in_force_until = lapses.lapsed_at
