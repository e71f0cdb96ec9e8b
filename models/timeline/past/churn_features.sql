{% set features = ref('churn_bandit', 'churn_past_features') %}

select
    customer_id,
    reference_date
    {%- for name in churn_feature_names(features) if not churn_has_input('observations') %},
        {{ churn_name(name) }} as {{ churn_name(name.removeprefix('feature__')) }}
    {%- endfor %}
from {{ features }}
where purpose = 'snapshot'
