with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    treatment,
    ranking,
    decile,
    targeted_share,
    gain,
    gain_lower,
    gain_upper,
    random_gain,
    auuc,
    auuc_lower,
    auuc_upper,
    predicted_uplift,
    observed_uplift,
    observed_uplift_lower,
    observed_uplift_upper,
    note
from fitted
where part = 'gain_curves'
