-- depends_on: {{ ref('churn_bandit', 'churn_timeline_checks') }}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

)

select
    {{ churn_settings_columns('train') }},
    cast({{ churn_text(tojson(churn_listed_features())) }} as {{ dbt.type_string() }})
        as listed_features,
    run.reference_date,
    {{ churn_data_until('run') }} as trained_until
from run
