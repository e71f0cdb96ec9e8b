-- depends_on: {{ ref('churn_bandit', 'churn_risk_fit') }}
-- depends_on: {{ ref('churn_bandit', 'churn_current_features') }}

select {{ churn_settings_columns('score') }}, reference_date  -- noqa: LT09
from {{ ref('churn_bandit', 'churn_run') }}
