with rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

delivery as (

    select * from {{ ref('churn_bandit', 'churn_round_delivery') }}

),

carried_out as (

    {{ churn_carried_out('delivery') }}

)

select
    rounds.customer_id,
    rounds.reference_date,
    arms.treatment,
    rounds.starts_at,
    rounds.is_treated,
    rounds.assignment_probability as probability,
    rounds.arm_probabilities,
    rounds.retention_if_untreated,
    rounds.lifetime_value,
    rounds.window_revenue,
    case
        when carried_out.is_overtaken then rounds.control_rest_probability else 1
    end as control_sampling_rate
from rounds
inner join carried_out on rounds.reference_date = carried_out.reference_date
inner join arms on rounds.treatment_key = arms.treatment_key
left join delivery
    on rounds.reference_date = delivery.reference_date and arms.treatment = delivery.treatment
where
    coalesce(delivery.is_carried_out, true)
    -- Those who had no chance of treatment, the holdout among them, compare with nobody.
    and rounds.control_rest_probability > 0
    and (rounds.is_resting or not carried_out.is_overtaken)
