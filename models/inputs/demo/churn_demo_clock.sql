-- depends_on: {{ ref('churn_bandit', 'churn_setting_checks') }}

select cast({{ churn_text(churn_setting('reference_date') or '2026-01-01') }} as date) as today
