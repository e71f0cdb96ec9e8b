{% set campaign_features = ref('churn_bandit', 'churn_campaign_features') %}

with decisions as (

    select * from {{ ref('churn_bandit', 'churn_past_decisions') }}

),

outcomes as (

    select * from {{ ref('churn_bandit', 'churn_past_outcomes') }}

),

customers as (

    select * from {{ ref('churn_bandit', 'churn_customers') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_round_decisions') }}

),

seasons as (

    select * from {{ ref('churn_bandit', 'churn_round_seasons') }}

),

features as (

    select * from {{ campaign_features }}

)

select
    decisions.decision_id,
    decisions.customer_id,
    decisions.reference_date,
    decisions.treatment,
    decisions.probability,
    decisions.arm_probabilities,
    decisions.control_sampling_rate,
    decisions.arm_sampling_rate,
    coalesce(decisions.lifetime_value, customers.lifetime_value) as lifetime_value,
    decisions.window_revenue,
    rounds.retention_if_untreated as foreseen_retention,
    cast(seasons.season as {{ churn_double() }}) as season,
    cast(seasons.season_sd as {{ churn_double() }}) as season_sd,
    {{ churn_feature_columns(campaign_features) }}
    {{ churn_retained('outcomes.churn_kind') }} as retained
from decisions
inner join outcomes on decisions.decision_id = outcomes.decision_id
inner join features on decisions.decision_id = features.decision_id
left join rounds
    on
        decisions.customer_id = rounds.customer_id
        and decisions.reference_date = rounds.reference_date
left join seasons on rounds.reference_date = seasons.reference_date
left join customers
    on {{ churn_is_version_at('customers', 'decisions') }}
{% if churn_has_input('subscriptions') %}
    where features.feature__has_given_notice = 0
{% endif %}
