with points as (

    select * from {{ ref('churn_bandit', 'churn_past_points') }}

),

outcomes as (

    select * from {{ ref('churn_bandit', 'churn_past_outcomes') }}

)

select
    points.customer_id,
    points.reference_date,
    cast(outcomes.churned as integer) as churned,
    cast(outcomes.churn_kind as {{ dbt.type_string() }}) as churn_kind
from points
left join outcomes on points.decision_id = outcomes.decision_id
where points.purpose = 'snapshot'
