with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_risk') }}

)

select
    stage,
    metric,
    treatment,
    subject,
    value,
    note
from fitted
where part = 'diagnostics'
