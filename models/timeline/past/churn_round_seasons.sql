with rounds as (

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

-- Neither treated nor resting as a control.
bystanders as (

    select
        customer_id,
        reference_date,
        starts_at,
        retention_if_untreated,
        {{ churn_ratio(churn_limits().bystanders_each, 'count(*) over (partition by reference_date)') }}
            as sampling_rate
    from rounds
    where (is_holdout or not is_resting) and retention_if_untreated > 0 and retention_if_untreated < 1

),

sampled as (

    select * from bystanders
    where {{ churn_is_sampled('bystanders', 'bystanders.sampling_rate') }}

),

windows as (

    select
        sampled.customer_id,
        sampled.reference_date,
        sampled.starts_at as window_start,
        {{ churn_window_end('sampled.reference_date') }} as window_end
    from sampled
    inner join seen on sampled.customer_id = seen.customer_id
    inner join run on {{ churn_is_within_data('sampled.reference_date', 'run') }}

),

window_outcomes as (

    {{ churn_outcomes_of('windows') }}

),

outcomes as (

    select
        customer_id,
        reference_date,
        case when churn_kind = 'deliberate' then 0 else 1 end as retained
    from window_outcomes
    union all
    select
        customer_id,
        reference_date,
        retained
    from observations
    where retained is not null

),

surprises as (

    select
        sampled.reference_date,
        sum(outcomes.retained - sampled.retention_if_untreated) as extra_stayers,
        sum(sampled.retention_if_untreated * (1 - sampled.retention_if_untreated)) as information
    from sampled
    inner join outcomes
        on
            sampled.customer_id = outcomes.customer_id
            and sampled.reference_date = outcomes.reference_date
    group by sampled.reference_date

)

select
    reference_date,
    -- Rounded, so that the order of a sum cannot change a fit.
    cast(extra_stayers / information as decimal(12, 4)) as season,
    cast(1 / sqrt(information) as decimal(12, 4)) as season_sd
from surprises
where information >= 1
