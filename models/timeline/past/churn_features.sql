{{ config(
    post_hook="{{ churn_bandit.churn_add_later_batches('churn_past_points', 'snapshot', true) }}"
) }}

{{ churn_features_of('churn_past_points', 'snapshot', is_public=true) }}
