{% set staged = ref('churn_bandit', 'churn_stg_candidates') %}
{% set observations = ref('churn_bandit', 'churn_observations') %}
{% set features = churn_feature_columns(
    staged if churn_has_input('candidates') else observations
) %}

with identified as (

    {% if churn_has_input('candidates') %}
        select
            {{ churn_id_or_row_hash(staged) }} as customer_id,
            cast(null as date) as reference_date,
            {{ features }}
            lifetime_value,
            window_revenue
        from {{ staged }}
    {% else %}
        select * from {{ observations }}
    {% endif %}

),

ranked as (

    select
        *,
        row_number() over (
            partition by customer_id
            order by reference_date desc nulls last, {{ features }} lifetime_value, window_revenue
        ) as age_rank
    from identified

)

select
    customer_id,
    {{ features }}
    lifetime_value,
    window_revenue
from ranked
where age_rank = 1 and customer_id is not null
