with active_clients as (

    select * from {{ ref('churn_bandit', 'churn_active_clients') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

decisions as (

    select * from {{ ref('churn_bandit', 'churn_past_decisions') }}

)

select
    {{ churn_decision_id('snapshot', 'active_clients.customer_id', 'dates.reference_date') }}
        as decision_id,
    'snapshot' as purpose,
    active_clients.customer_id,
    {{ churn_bucket('active_clients.customer_id') }} as bucket,
    dates.reference_date,
    cast(dates.reference_date as timestamp) as known_before,
    cast(dates.reference_date as timestamp) as window_start,
    dates.window_end,
    dates.is_closed
from active_clients
inner join dates on active_clients.reference_date = dates.reference_date
union all
select
    decision_id,
    'campaign' as purpose,
    customer_id,
    {{ churn_bucket() }} as bucket,
    reference_date,
    known_before,
    window_start,
    window_end,
    true as is_closed
from decisions
{{ churn_in_bucket_order() }}
