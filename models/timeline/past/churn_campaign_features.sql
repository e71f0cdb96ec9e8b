{{ config(
    post_hook="{{ churn_bandit.churn_add_later_batches('churn_past_points', 'campaign') }}"
) }}

{% if churn_has_input('observations') %}
    {{ churn_prepared_features('churn_past_points', 'churn_observations', 'decision_id') }}
{% else %}
    {{ churn_features_of('churn_past_points', 'campaign') }}
{% endif %}
