with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    treatment,
    segment,
    customer_share,
    effect,
    effect_lower,
    effect_upper
from fitted
where part = 'segments'
