with rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

counted as (

    select
        rounds.reference_date,
        arms.treatment,
        count(distinct rounds.customer_id) as issued,
        count(distinct contacts.customer_id) as delivered
    from rounds
    cross join run
    inner join arms on rounds.treatment_key = arms.treatment_key
    left join contacts
        on
            rounds.customer_id = contacts.customer_id
            and rounds.treatment_key = {{ churn_name_key('contacts.treatment') }}
            and {{ churn_belongs_to_round('contacts.contacted_at', 'rounds.reference_date') }}
            and run.reference_date > contacts.contacted_at
    where rounds.is_treated
    group by rounds.reference_date, arms.treatment

)

select
    reference_date,
    treatment,
    cast(issued as integer) as issued,
    {% if churn_has_input('contacts') %}
        cast(delivered as integer) as delivered,
        -- A stray contact or two from another campaign is not a round carried out.
        delivered >= 0.02 * issued as is_carried_out
    {% else %}
        cast(null as integer) as delivered,
        true as is_carried_out
    {% endif %}
from counted
