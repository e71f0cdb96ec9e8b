with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    decision_id,
    treatment,
    customer_id,
    lifetime_value,
    window_revenue,
    uplift_mean,
    uplift_sd,
    retention_if_untreated,
    observed_uplift,
    observed_retention,
    is_measured,
    population_weight,
    past_chance
from fitted
where part = 'held_out'
