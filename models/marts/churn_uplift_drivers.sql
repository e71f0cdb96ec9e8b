with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    treatment,
    feature,
    importance,
    high_side,
    effect_gap,
    effect_gap_lower,
    effect_gap_upper
from fitted
where part = 'drivers'
