with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_risk') }}

)

select
    customer_id,
    reference_date,
    churn_probability,
    learner,
    is_validated_out_of_time
from fitted
where part = 'scores'
