{% set fits = [ref('churn_bandit', 'churn_risk_fit'), ref('churn_bandit', 'churn_uplift_fit')] %}
{{ churn_check_fits(fits, ref('churn_bandit', 'churn_current_features')) }}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

fits as (

    select
        fit_id,
        trained_for
    from {{ fits[0] }}
    union
    select
        fit_id,
        trained_for
    from {{ fits[1] }}

)

select
    {{ churn_settings_columns('score') }},
    run.reference_date,
    (select substr(md5(min(fits.fit_id) || max(fits.fit_id)), 1, 16) from fits) as fit_id,
    run.reference_date - (select min(fits.trained_for) from fits) as fit_age_days,
    cast('{{ invocation_id }}' as text) as scored_in
from run
