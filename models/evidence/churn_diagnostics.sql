with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_diagnostics') }}

),

scored as (

    select * from {{ ref('churn_bandit', 'churn_score_settings') }}

)

select * from fitted
union all
select
    'fit' as stage,
    'fit_age_days' as metric,
    null as treatment,
    fit_id as subject,
    fit_age_days as value,
    null as note
from scored
