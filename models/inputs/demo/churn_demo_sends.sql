-- depends_on: {{ ref('churn_bandit', 'churn_setting_checks') }}

with logged as (

    {{ churn_logged_rows(churn_log_with_history()) }}

)

select
    reference_date,
    customer_id,
    treatment
from logged
where is_treated and withdrawn_at is null and erased_at is null
