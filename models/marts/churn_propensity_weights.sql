with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_propensity') }}

)

select
    decision_id,
    customer_id,
    reference_date,
    treatment,
    propensity,
    propensity_source,
    weight
from fitted
where part = 'weights'
