with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_risk') }}

)

select
    feature,
    stability_index
from fitted
where part = 'drift'
