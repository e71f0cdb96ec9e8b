-- depends_on: {{ ref('churn_bandit', 'churn_settings') }}

with logged as (

    {{ churn_logged_rows(churn_log_with_history()) }}

)

select
    customer_id,
    reference_date,
    issue_number,
    {{ churn_name_key(churn_current_name('treatment')) }} as treatment_key,
    priority is not null as is_treated,
    deliverable_from
from logged
where withdrawn_at is not null
