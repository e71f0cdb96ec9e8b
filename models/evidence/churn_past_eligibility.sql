with eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

decisions as (

    select * from {{ ref('churn_bandit', 'churn_uplift_training') }}

)

select * from eligibility
where customer_id in (select decisions.customer_id from decisions)
