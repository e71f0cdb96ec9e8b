with customers as (

    select distinct
        customer_id,
        valid_from,
        lifetime_value
    from {{ ref('churn_bandit', 'churn_stg_customers') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

)

select
    customers.customer_id,
    customers.lifetime_value,
    -- The first version also stands for the time before it.
    case when row_number() over versions > 1 then customers.valid_from end as valid_from,
    lead(customers.valid_from) over versions as replaced_at
from customers
inner join run on coalesce(customers.valid_from <= run.reference_date, true)
where customers.customer_id is not null
window versions as (partition by customers.customer_id order by customers.valid_from nulls first)
