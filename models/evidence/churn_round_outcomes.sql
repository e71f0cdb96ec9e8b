with rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

delivery as (

    select * from {{ ref('churn_bandit', 'churn_round_delivery') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

carried_out as (

    select distinct reference_date
    from delivery
    where is_carried_out

),

crowding as (

    select
        carried_out.reference_date,
        count(*) as rounds_in_window
    from carried_out
    inner join carried_out as later
        on
            carried_out.reference_date <= later.reference_date
            and {{ churn_window_end('carried_out.reference_date') }} > later.reference_date
    group by carried_out.reference_date

),

{% if churn_has_input('observations') %}
    outcomes as (

        select
            customer_id,
            reference_date,
            1 - max(retained) as churned
        from {{ ref('churn_bandit', 'churn_observations') }}
        where retained is not null
        group by customer_id, reference_date

    )
{% else %}
    customers as (

        select * from {{ ref('churn_bandit', 'churn_first_seen') }}

    ),

    closed_windows as (

        select
            rounds.customer_id,
            rounds.reference_date,
            rounds.starts_at as window_start,
            {{ churn_window_end('rounds.reference_date') }} as window_end
        from rounds
        -- Someone who has vanished from the inputs is unknown, not a churner.
        inner join customers on rounds.customer_id = customers.customer_id
        inner join run on {{ churn_is_within_data('rounds.reference_date', 'run') }}

    ),

    outcomes as (

        {{ churn_churned('closed_windows') }}

    )
{% endif %}

select
    rounds.customer_id,
    rounds.reference_date,
    rounds.is_holdout,
    rounds.is_treated,
    rounds.expected_uplift,
    rounds.expected_cost,
    rounds.lifetime_value,
    crowding.rounds_in_window,
    1 - outcomes.churned as retained
from rounds
inner join crowding on rounds.reference_date = crowding.reference_date
left join outcomes
    on rounds.customer_id = outcomes.customer_id and rounds.reference_date = outcomes.reference_date
where rounds.reference_date in (select closed.reference_date from outcomes as closed)
