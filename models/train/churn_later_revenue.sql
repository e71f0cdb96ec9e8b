{% set limits = churn_limits() %}

with points as (

    select * from {{ ref('churn_bandit', 'churn_past_points') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

wanted as (

    select
        decision_id,
        {{ churn_ratio(limits.spend_rows, 'count(*) over ()') }} as sampling_rate
    from {{ ref('churn_bandit', 'churn_risk_training') }}
    where churned = 0
    union all
    select
        decision_id,
        {{ churn_ratio(limits.persistence_rows, 'count(*) over ()') }} as sampling_rate
    from {{ ref('churn_bandit', 'churn_uplift_training') }}

),

steps as (

    {{ churn_numbers(0, limits.later_windows - 1, 'step') }}

),

windows as (

    select
        points.decision_id,
        points.customer_id,
        steps.step + 1 as window_number,
        points.window_start + steps.step * {{ churn_window() }} as window_start,
        points.window_end + steps.step * {{ churn_window() }} as window_end
    from points
    inner join wanted on points.decision_id = wanted.decision_id
    cross join steps
    inner join run on points.window_end + steps.step * {{ churn_window() }} <= run.known_until
    -- The id is a hash, and another than the one by which the training sets were sampled.
    where
        wanted.decision_id % 10000 < 10000 * wanted.sampling_rate
        and not {{ churn_has_gap(
            'points.window_start', 'points.window_end + steps.step * ' ~ churn_window()
        ) }}

),

customer_windows as (

    select distinct
        customer_id,
        window_start,
        window_end
    from windows

),

revenues as (

    {{ churn_revenue('customer_windows') }}

)

select
    windows.decision_id,
    windows.window_number,
    coalesce(cast(revenues.revenue as {{ churn_double() }}), 0) as revenue
from windows
left join revenues
    on
        windows.customer_id = revenues.customer_id
        and windows.window_start = revenues.window_start
        and windows.window_end = revenues.window_end
