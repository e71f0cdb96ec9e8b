with customers as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_customers') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

versions as (

    select
        customers.*,
        row_number() over (
            partition by customers.customer_id order by customers.valid_from desc nulls last
        ) as age_rank
    from customers
    inner join run on coalesce(customers.valid_from <= run.reference_date, true)

)

select
    customer_id,
    lifetime_value
from versions
where age_rank = 1 and customer_id is not null
