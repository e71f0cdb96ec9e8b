with active_clients as (

    select * from {{ ref('churn_bandit', 'churn_active_clients') }}

),

outcomes as (

    select * from {{ ref('churn_bandit', 'churn_outcomes') }}

)

select
    active_clients.customer_id,
    active_clients.reference_date,
    cast(outcomes.churned as integer) as churned,
    cast(outcomes.churn_kind as text) as churn_kind
from active_clients
left join outcomes
    on
        active_clients.customer_id = outcomes.customer_id
        and active_clients.reference_date = outcomes.reference_date
