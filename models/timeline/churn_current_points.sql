with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

seen as (

    select * from {{ ref('churn_bandit', 'churn_first_seen') }}

),

candidates as (

    select * from {{ ref('churn_bandit', 'churn_candidates') }}

),

customers as (

    select * from {{ ref('churn_bandit', 'churn_customers') }}

),

customer_dates as (

    select
        seen.customer_id,
        run.reference_date
    from seen
    inner join run on seen.first_seen_date <= run.reference_date

),

active as (

    {{ churn_active('customer_dates') }}

),

points as (

    select
        customer_id,
        reference_date,
        cast(null as {{ churn_double() }}) as lifetime_value,
        cast(total_bought as {{ churn_double() }}) as window_revenue
    from active
    union all
    select
        candidates.customer_id,
        run.reference_date,
        candidates.lifetime_value,
        candidates.window_revenue
    from candidates
    cross join run

)

select
    {{ churn_decision_id('snapshot', 'points.customer_id', 'points.reference_date') }}
        as decision_id,
    'snapshot' as purpose,
    points.customer_id,
    {{ churn_bucket('points.customer_id') }} as bucket,
    points.reference_date,
    cast(points.reference_date as timestamp) as known_before,
    coalesce(points.lifetime_value, customers.lifetime_value) as lifetime_value,
    points.window_revenue
from points
left join customers on {{ churn_is_version_at('customers', 'points') }}
{{ churn_in_bucket_order() }}
