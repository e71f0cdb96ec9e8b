{% if churn_has_input('observations') %}
    {% set observations = ref('churn_bandit', 'churn_observations') %}

    select
        customer_id,
        reference_date,
        treatment,
        probability,
        cast(1 as double precision) as control_sampling_rate,
        {{ churn_feature_columns(observations) }}
        retained
    from {{ observations }}
    where retained is not null

{% else %}

    with decisions as (

        select * from {{ ref('churn_bandit', 'churn_contact_decisions') }}

    ),

    outcomes as (

        {{ churn_churned('decisions') }}

    ),

    features as (

        {{ churn_features_of('decisions', prefix='feature__') }}

    )

    select
        features.*,
        decisions.treatment,
        decisions.probability,
        decisions.control_sampling_rate,
        1 - outcomes.churned as retained
    from decisions
    inner join outcomes
        on
            decisions.customer_id = outcomes.customer_id
            and decisions.reference_date = outcomes.reference_date
    inner join features
        on
            decisions.customer_id = features.customer_id
            and decisions.reference_date = features.reference_date

{% endif %}
