-- depends_on: {{ ref('churn_bandit', 'churn_timeline_checks') }}

with customers as (

    select * from {{ ref('churn_bandit', 'churn_first_seen') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

customer_dates as (

    select
        customers.customer_id,
        dates.reference_date
    from customers
    inner join dates on customers.first_seen_date <= dates.reference_date

),

active as (

    {{ churn_active('customer_dates') }}

)

select
    customer_id,
    reference_date,
    cast(total_bought as {{ churn_double() }}) as total_bought
from active
