-- depends_on: {{ ref('churn_bandit', 'churn_risk_fit') }}
-- depends_on: {{ ref('churn_bandit', 'churn_current_features') }}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

)

select
    {{ churn_settings_columns('score') }},
    run.reference_date,
    {{ churn_data_until('run') }} as data_until
from run
