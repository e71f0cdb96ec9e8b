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
    {{ churn_decision_id(
        'campaign',
        "identified.observed_id || '#' || row_number() over repeats",
        'identified.reference_date',
    ) }} as decision_id,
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
window repeats as (
    partition by identified.observed_id, identified.reference_date
    order by
        {{ churn_feature_columns(staged) }} arms.treatment, identified.retained,
        identified.probability, identified.lifetime_value, identified.window_revenue
)
