-- depends_on: {{ ref('churn_bandit', 'churn_timeline_checks') }}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

)

select
    {{ churn_settings_columns('train') }},
    cast({{ churn_text(tojson(churn_listed_features())) }} as {{ dbt.type_string() }})
        as listed_features,
    run.reference_date,
    case
        when run.data_start is null
            then (select max(dated.reference_date) + 1 from observations as dated)
        else least(run.reference_date, run.data_end)
    end as trained_until
from run
