{% if churn_has_input('observations') %}
    {% set observations = ref('churn_bandit', 'churn_observations') %}

    with labelled as (

        select * from {{ observations }} where retained is not null

    ),

    sampled as (

        {{ churn_risk_sample('labelled') }}

    )

    select
        customer_id,
        reference_date,
        {{ churn_window_end('reference_date') }} as window_end,
        case when not is_control then 0 end as days_to_contact,
        0 as days_to_outcome,
        {{ churn_feature_columns(observations) }}
        1 - retained as churned
    from sampled

{% else %}
    {% set features = ref('churn_bandit', 'churn_features') %}

    with outcomes as (

        select * from {{ ref('churn_bandit', 'churn_outcomes') }}

    ),

    dates as (

        select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

    ),

    contacts as (

        select
            customer_id,
            contact_date,
            known_before
        from {{ ref('churn_bandit', 'churn_contacts') }}
        where not is_control
        union all
        -- Counted as assigned, since delivery may have reached only the engaged.
        select
            customer_id,
            reference_date as contact_date,
            cast(reference_date as timestamp) as known_before
        from {{ ref('churn_bandit', 'churn_round_decisions') }}
        where is_treated

    ),

    labelled as (

        select
            outcomes.customer_id,
            outcomes.reference_date,
            outcomes.churned,
            dates.window_end,
            coalesce(outcomes.settled_at, dates.window_end) as settled_at
        from outcomes
        inner join dates on outcomes.reference_date = dates.reference_date
        where dates.is_for_training

    ),

    settled as (

        {{ churn_risk_sample('labelled') }}

    ),

    interrupted as (

        select
            settled.customer_id,
            settled.reference_date,
            min(contacts.contact_date) as contact_date
        from settled
        inner join contacts
            on
                settled.customer_id = contacts.customer_id
                and settled.reference_date <= contacts.contact_date
                and settled.settled_at >= contacts.known_before
        group by settled.customer_id, settled.reference_date

    )

    select
        settled.customer_id,
        settled.reference_date,
        settled.window_end,
        interrupted.contact_date - settled.reference_date as days_to_contact,
        cast(settled.settled_at as date) - settled.reference_date as days_to_outcome,
        {{ churn_prefixed_features(features) }}
        settled.churned
    from settled
    inner join {{ features.render() }} as features
        on
            settled.customer_id = features.customer_id
            and settled.reference_date = features.reference_date
    left join interrupted
        on
            settled.customer_id = interrupted.customer_id
            and settled.reference_date = interrupted.reference_date

{% endif %}
