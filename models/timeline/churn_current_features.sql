{{ config(
    post_hook="{{ churn_bandit.churn_add_later_batches('churn_current_points', 'snapshot') }}"
) }}
-- depends_on: {{ ref('churn_bandit', 'churn_timeline_checks') }}

{% if churn_has_input('observations') %}
    {{ churn_prepared_features('churn_current_points', 'churn_candidates', 'customer_id') }}
{% else %}
    {{ churn_features_of('churn_current_points', 'snapshot') }}
{% endif %}
