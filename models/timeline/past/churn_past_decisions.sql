-- depends_on: {{ ref('churn_bandit', 'churn_same_day_checks') }}

with contacts as (

    select * from {{ ref('churn_bandit', 'churn_contact_decisions') }}

),

round_decisions as (

    select * from {{ ref('churn_bandit', 'churn_round_decisions') }}

),

issued as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

),

seen as (

    select * from {{ ref('churn_bandit', 'churn_first_seen') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

closed_rounds as (

    select round_decisions.*
    from round_decisions
    -- Someone who has vanished from the inputs is unknown, not a churner.
    inner join seen on round_decisions.customer_id = seen.customer_id
    inner join run on {{ churn_is_within_data('round_decisions.reference_date', 'run') }}
    where not {{ churn_has_gap_around('round_decisions.reference_date') }}

),

decisions as (

    select
        {{ churn_decision_id('campaign', 'customer_id', 'reference_date') }} as decision_id,
        customer_id,
        reference_date,
        starts_at as known_before,
        starts_at as window_start,
        {{ churn_window_end('reference_date') }} as window_end,
        treatment,
        probability,
        arm_probabilities,
        control_sampling_rate,
        lifetime_value,
        window_revenue
    from closed_rounds

    union all
    select
        {{ churn_decision_id('campaign', 'contacts.customer_id', 'contacts.reference_date') }}
            as decision_id,
        contacts.customer_id,
        contacts.reference_date,
        contacts.known_before,
        cast(contacts.reference_date + 1 as timestamp) as window_start,
        {{ churn_window_end('contacts.reference_date + 1') }} as window_end,
        contacts.treatment,
        contacts.probability,
        null as arm_probabilities,
        contacts.control_sampling_rate,
        null as lifetime_value,
        contacts.window_revenue
    from contacts
    left join closed_rounds
        on
            contacts.customer_id = closed_rounds.customer_id
            and contacts.reference_date = closed_rounds.reference_date
    -- On a round's own date, those whom it decided on count once, as it assigned them.
    where closed_rounds.customer_id is null

    union all
    select
        observations.decision_id,
        observations.customer_id,
        observations.reference_date,
        null as known_before,
        null as window_start,
        null as window_end,
        coalesce(round_decisions.treatment, observations.treatment) as treatment,
        coalesce(round_decisions.probability, observations.probability) as probability,
        round_decisions.arm_probabilities,
        coalesce(round_decisions.control_sampling_rate, 1) as control_sampling_rate,
        observations.lifetime_value,
        observations.window_revenue
    from observations
    left join issued
        on
            observations.customer_id = issued.customer_id
            and observations.reference_date = issued.reference_date
    left join round_decisions
        on
            issued.customer_id = round_decisions.customer_id
            and issued.reference_date = round_decisions.reference_date
    where
        observations.retained is not null
        and (issued.customer_id is null or round_decisions.customer_id is not null)

),

sampled as (

    {{ churn_uplift_sample('decisions') }}

)

select * from sampled
