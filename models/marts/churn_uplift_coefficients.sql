with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    treatment,
    term,
    coefficient_mean,
    coefficient_sd
from fitted
where part = 'coefficients'
