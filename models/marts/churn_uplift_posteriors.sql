with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_uplift') }}

)

select
    customer_id,
    reference_date,
    treatment,
    uplift_mean,
    uplift_sd,
    uplift_lower,
    uplift_upper,
    probability_positive,
    retention_if_untreated,
    has_overlap,
    segment
from fitted
where part = 'posteriors'
