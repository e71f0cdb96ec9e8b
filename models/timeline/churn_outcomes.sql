with active_clients as (

    select * from {{ ref('churn_bandit', 'churn_active_clients') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

closed_windows as (

    select
        active_clients.customer_id,
        dates.reference_date,
        dates.reference_date as window_start,
        dates.window_end
    from active_clients
    inner join dates on active_clients.reference_date = dates.reference_date
    where dates.is_closed

),

outcomes as (

    {{ churn_outcomes_of('closed_windows') }}

)

select * from outcomes
