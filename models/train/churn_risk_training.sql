{% if churn_has_input('observations') %}
    {% set observations = ref('churn_bandit', 'churn_observations') %}

    with labelled as (

        select * from {{ observations }} where retained is not null

    ),

    sampled as (

        {{ churn_sample('labelled', churn_limits().risk_rows) }}

    )

    select
        decision_id,
        customer_id,
        reference_date,
        {{ churn_window_end('reference_date') }} as window_end,
        case when not is_control then 0 end as days_to_contact,
        0 as days_to_outcome,
        {{ churn_feature_columns(observations) }}
        retained,
        1 - retained as churned
    from sampled

{% else %}
    {% set features = ref('churn_bandit', 'churn_features') %}

    with targets as (

        select * from {{ ref('churn_bandit', 'churn_targets') }}

    ),

    outcomes as (

        select * from {{ ref('churn_bandit', 'churn_past_outcomes') }}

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
            targets.*,
            dates.window_end
        from targets
        inner join dates on targets.reference_date = dates.reference_date
        where dates.is_for_training

    ),

    settled as (

        select
            sampled.*,
            outcomes.decision_id,
            outcomes.settled_at
        from ({{ churn_sample('labelled', churn_limits().risk_rows) }}) as sampled
        inner join outcomes
            on
                outcomes.decision_id = {{ churn_decision_id(
                    'snapshot', 'sampled.customer_id', 'sampled.reference_date'
                ) }}

    ),

    interrupted as (

        select
            settled.decision_id,
            min(contacts.contact_date) as contact_date
        from settled
        inner join contacts
            on
                settled.customer_id = contacts.customer_id
                and settled.reference_date <= contacts.contact_date
                and settled.settled_at >= contacts.known_before
        group by settled.decision_id

    )

    select
        settled.decision_id,
        settled.customer_id,
        settled.reference_date,
        settled.window_end,
        {{ churn_days_between('settled.reference_date', 'interrupted.contact_date') }}
            as days_to_contact,
        {{ churn_days_between('settled.reference_date', 'settled.settled_at') }}
            as days_to_outcome,
        {{ churn_prefixed_features(features) }}
        {{ churn_retained('settled.churn_kind') }} as retained,
        settled.churned
    from settled
    inner join {{ features.render() }} as features
        on
            settled.customer_id = features.customer_id
            and settled.reference_date = features.reference_date
    left join interrupted on settled.decision_id = interrupted.decision_id

{% endif %}
