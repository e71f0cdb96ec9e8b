with posteriors as (

    select * from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}

)

select
    customer_id,
    reference_date,
    treatment,
    case
        when probability_positive >= 0.9 then 'persuadable'
        when probability_positive <= 0.1 then 'sleeping dog'
        when retention_if_untreated >= 0.5 then 'sure thing'
        else 'lost cause'
    end as customer_type,
    greatest(uplift_mean, 0) as persuadable,
    retention_if_untreated + least(uplift_mean, 0) as sure_thing,
    1 - retention_if_untreated - greatest(uplift_mean, 0) as lost_cause,
    greatest(-uplift_mean, 0) as sleeping_dog
from posteriors
