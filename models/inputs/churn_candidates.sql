{% set staged = ref('churn_bandit', 'churn_stg_candidates') %}
{% set observations = ref('churn_bandit', 'churn_observations') %}
{% set features = churn_feature_columns(
    staged if churn_has_input('candidates') else observations
) %}

with identified as (

    {% if not churn_has_input('candidates') %}
        select
            *,
            row_number() over (
                partition by customer_id
                order by
                    reference_date desc nulls last, {{ features }} lifetime_value, window_revenue
            ) = 1 as is_newest
        from {{ observations }}
    {% elif churn_has_ids(staged) %}
        select distinct
            *,
            true as is_newest
        from {{ staged }}
    {% else %}
        {% set row_hash = churn_row_hash(staged) %}
        select
            {{ row_hash }} || '-'
            || row_number() over (partition by {{ row_hash }} order by customer_id) as customer_id,
            {{ features }}
            lifetime_value,
            window_revenue,
            true as is_newest
        from {{ staged }}
    {% endif %}

)

select
    customer_id,
    {{ features }}
    lifetime_value,
    window_revenue
from identified
where is_newest and customer_id is not null
