{% set staged = ref('churn_bandit', 'churn_stg_observations') %}

with identified as (

    select
        {{ churn_id_or_row_hash(staged) }} as observed_id,
        *
    from {{ staged }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

)

select
    identified.observed_id as customer_id,
    identified.reference_date,
    arms.treatment,
    arms.is_control,
    identified.probability,
    identified.lifetime_value,
    identified.window_revenue,
    {{ churn_feature_columns(staged) }}
    cast(identified.retained as integer) as retained
from identified
inner join arms on {{ churn_name_key('identified.treatment') }} = arms.treatment_key
inner join run on coalesce(identified.reference_date < run.reference_date, true)
where identified.observed_id is not null
