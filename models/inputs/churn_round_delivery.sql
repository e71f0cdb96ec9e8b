with rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

counted as (

    select
        rounds.reference_date,
        arms.treatment,
        count(*) as issued,
        count(*) filter (where rounds.is_erased) as erased,
        count(rounds.delivered_at) as delivered
    from rounds
    inner join arms on rounds.treatment_key = arms.treatment_key
    where rounds.is_treated
    group by rounds.reference_date, arms.treatment

)

select
    reference_date,
    treatment,
    cast(issued as integer) as issued,
    cast(erased as integer) as erased,
    {% if churn_has_input('contacts') %}
        cast(delivered as integer) as delivered,
        -- A stray contact or two from another campaign is not a round carried out.
        delivered >= {{ churn_limits().least_delivered }} * (issued - erased)
            as is_carried_out
    {% else %}
        cast(null as integer) as delivered,
        true as is_carried_out
    {% endif %}
from counted
