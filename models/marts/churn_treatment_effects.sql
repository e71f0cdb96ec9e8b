with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    treatment,
    effect,
    effect_lower,
    effect_upper,
    naive_difference,
    treated_decisions,
    control_decisions,
    overlap_share,
    note
from fitted
where part = 'effects'
