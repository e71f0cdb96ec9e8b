with rounds as (

    select * from {{ ref('churn_bandit', 'churn_round_decisions') }}

),

{% if churn_has_input('observations') %}
    {% set observations = ref('churn_bandit', 'churn_observations') %}

    issued as (

        select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

    ),

    decisions as (

        select
            observations.customer_id,
            observations.reference_date,
            coalesce(rounds.treatment, observations.treatment) as treatment,
            coalesce(rounds.probability, observations.probability) as probability,
            rounds.arm_probabilities,
            coalesce(rounds.control_sampling_rate, 1) as control_sampling_rate,
            observations.lifetime_value,
            observations.window_revenue,
            {{ churn_feature_columns(observations) }}
            observations.retained
        from {{ observations.render() }} as observations
        left join issued
            on
                observations.customer_id = issued.customer_id
                and observations.reference_date = issued.reference_date
        left join rounds
            on issued.customer_id = rounds.customer_id and issued.reference_date = rounds.reference_date
        where
            observations.retained is not null
            and (issued.customer_id is null or rounds.customer_id is not null)

    ),

    sampled as (

        {{ churn_uplift_sample('decisions') }}

    )

    select * from sampled

{% else %}

    contact_decisions as (

        select * from {{ ref('churn_bandit', 'churn_contact_decisions') }}

    ),

    run as (

        select * from {{ ref('churn_bandit', 'churn_run') }}

    ),

    customers as (

        select * from {{ ref('churn_bandit', 'churn_first_seen') }}

    ),

    all_decisions as (

        select
            customer_id,
            reference_date,
            known_before,
            window_start,
            window_end,
            treatment,
            probability,
            cast(null as text) as arm_probabilities,
            control_sampling_rate,
            cast(null as double precision) as lifetime_value,
            window_revenue
        from contact_decisions
        union all
        select
            rounds.customer_id,
            rounds.reference_date,
            rounds.starts_at as known_before,
            rounds.starts_at as window_start,
            {{ churn_window_end('rounds.reference_date') }} as window_end,
            rounds.treatment,
            rounds.probability,
            rounds.arm_probabilities,
            rounds.control_sampling_rate,
            rounds.lifetime_value,
            rounds.window_revenue
        from rounds
        -- Someone who has vanished from the inputs is unknown, not a churner.
        inner join customers on rounds.customer_id = customers.customer_id
        inner join run
            on
                {{ churn_window_start('rounds.reference_date') }} >= run.data_start
                and {{ churn_window_end('rounds.reference_date') }} <= run.known_until

    ),

    decisions as (

        {{ churn_uplift_sample('all_decisions') }}

    ),

    outcomes as (

        {{ churn_outcomes_of('decisions') }}

    ),

    features as (

        {{ churn_features_of('decisions', prefix='feature__') }}

    )

    select
        features.*,
        decisions.treatment,
        decisions.probability,
        decisions.arm_probabilities,
        decisions.control_sampling_rate,
        decisions.arm_sampling_rate,
        decisions.lifetime_value,
        decisions.window_revenue,
        -- Other kinds of churn are no failure of a treatment. Dropping them would bias its effect.
        case when outcomes.churn_kind = 'deliberate' then 0 else 1 end as retained
    from decisions
    inner join outcomes
        on
            decisions.customer_id = outcomes.customer_id
            and decisions.reference_date = outcomes.reference_date
    inner join features
        on
            decisions.customer_id = features.customer_id
            and decisions.reference_date = features.reference_date
    {% if churn_has_input('subscriptions') %}
        where features.feature__has_given_notice = 0
    {% endif %}

{% endif %}
