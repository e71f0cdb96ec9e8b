with rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

delivery as (

    select * from {{ ref('churn_bandit', 'churn_round_delivery') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

terms as (

    select
        reference_date,
        treatment_key,
        -- Two treatments may since have been renamed to one.
        avg(cost) as fixed_cost,
        avg(cost_if_retained) as cost_if_retained,
        avg(discount_rate) as discount_rate
    from ({{ churn_logged_terms(churn_logged_rows(churn_log_with_history())) }}) as logged_terms
    group by reference_date, treatment_key

),

carried_out as (

    {{ churn_carried_out('delivery') }}

),

-- Under a short cooldown, later rounds reach the treated and their controls, but not the holdout.
revisited as (

    select distinct rounds.reference_date
    from rounds
    inner join rounds as later
        on
            rounds.customer_id = later.customer_id
            and rounds.reference_date < later.reference_date
            and {{ churn_window_end('rounds.reference_date') }} > later.reference_date
    where rounds.is_resting and later.is_treated

),

-- A round is observed even if the data cannot show its outcomes, since it was paid for.
{% if churn_has_input('observations') %}
    outcomes as (

        select
            customer_id,
            reference_date,
            max(retained) as retained,
            cast(null as {{ churn_double() }}) as revenue
        from {{ ref('churn_bandit', 'churn_observations') }}
        where retained is not null
        group by customer_id, reference_date

    ),

    observed as (

        select
            carried_out.reference_date,
            true as is_closed,
            cast(null as integer) as days_observed
        from carried_out
        cross join run
        where
            {{ churn_window_end('carried_out.reference_date') }} <= run.reference_date
            or carried_out.reference_date in (select outcomes.reference_date from outcomes)

    )
{% else %}
    begun as (

        select
            carried_out.reference_date,
            least({{ churn_window_end('carried_out.reference_date') }}, run.known_until)
                as window_end,
            {{ churn_window_end('carried_out.reference_date') }} <= run.known_until as is_closed
        from carried_out
        inner join run on carried_out.reference_date < run.known_until

    ),

    observed as (

        select
            reference_date,
            is_closed,
            {{ churn_days_between('reference_date', 'window_end') }} as days_observed
        from begun

    ),

    windows as (

        select
            rounds.customer_id,
            rounds.reference_date,
            rounds.starts_at as window_start,
            begun.window_end
        from rounds
        inner join begun on rounds.reference_date = begun.reference_date
        -- Someone who has vanished from the inputs is unknown, not a churner.
        inner join {{ ref('churn_bandit', 'churn_first_seen').render() }} as seen
            on rounds.customer_id = seen.customer_id
        inner join run on {{ churn_window_start('rounds.reference_date') }} >= run.data_start
        where not {{ churn_has_gap_around('rounds.reference_date') }}

    ),

    churn as (

        {{ churn_churned('windows') }}

    ),

    revenues as (

        {{ churn_revenue('windows') }}

    ),

    outcomes as (

        select
            windows.customer_id,
            windows.reference_date,
            1 - churn.churned as retained,
            case
                when (select count(any_revenue.revenue) from revenues as any_revenue) > 0
                    then coalesce(cast(revenues.revenue as {{ churn_double() }}), 0)
            end as revenue
        from windows
        inner join churn
            on
                windows.customer_id = churn.customer_id
                and windows.reference_date = churn.reference_date
        left join revenues
            on
                windows.customer_id = revenues.customer_id
                and windows.window_start = revenues.window_start
                and windows.window_end = revenues.window_end

    )
{% endif %}

select
    rounds.customer_id,
    rounds.reference_date,
    observed.is_closed,
    observed.days_observed,
    carried_out.is_overtaken,
    rounds.is_holdout,
    rounds.is_treated,
    rounds.is_resting,
    coalesce(delivery.is_carried_out, false) as is_carried_out,
    case
        when rounds.is_holdout and revisited.reference_date is not null then 0
        else rounds.programme_probability
    end as programme_probability,
    rounds.retention_if_untreated,
    rounds.reason = 'pilot' as is_pilot,
    rounds.expected_uplift,
    rounds.expected_cost,
    rounds.lifetime_value,
    rounds.window_revenue,
    outcomes.retained,
    outcomes.revenue,
    case
        when
            {{ churn_has_input('contacts') }}
            and rounds.delivered_at is null
            and not rounds.is_erased
            then 0
        else coalesce(
            rounds.delivered_cost,
            terms.fixed_cost + outcomes.retained * (
                terms.cost_if_retained
                + terms.discount_rate
                * greatest(coalesce(outcomes.revenue, rounds.window_revenue), 0)
            ),
            rounds.expected_cost
        )
    end as cost  -- noqa: RF04
from rounds
inner join carried_out on rounds.reference_date = carried_out.reference_date
inner join observed on rounds.reference_date = observed.reference_date
left join revisited on rounds.reference_date = revisited.reference_date
left join delivery
    on
        rounds.reference_date = delivery.reference_date
        and rounds.treatment_key = {{ churn_name_key('delivery.treatment') }}
left join outcomes
    on rounds.customer_id = outcomes.customer_id and rounds.reference_date = outcomes.reference_date
left join terms
    on rounds.reference_date = terms.reference_date and rounds.treatment_key = terms.treatment_key
