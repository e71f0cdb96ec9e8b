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

-- No round touches them. Those who had also given notice have that as their reason.
holdout as (

    select
        customer_id,
        reference_date,
        starts_at,
        retention_if_untreated,
        {{ churn_ratio(churn_limits().season_rows, 'count(*) over (partition by reference_date)') }}
            as sampling_rate
    from rounds
    where reason = 'holdout' and retention_if_untreated is not null

),

sampled as (

    select * from holdout
    where {{ churn_is_sampled('holdout', 'holdout.sampling_rate') }}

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
        max(retained) as retained
    from observations
    where retained is not null
    group by customer_id, reference_date

),

shares as (

    select
        sampled.reference_date,
        count(*) as customers,
        -- Half a customer either way keeps the odds finite.
        (cast(sum(outcomes.retained) as double precision) + 0.5) / (count(*) + 1) as stayed,
        (sum(sampled.retention_if_untreated) + 0.5) / (count(*) + 1) as foreseen,
        avg(sampled.retention_if_untreated * (1 - sampled.retention_if_untreated)) as slope
    from sampled
    inner join outcomes
        on
            sampled.customer_id = outcomes.customer_id
            and sampled.reference_date = outcomes.reference_date
    group by sampled.reference_date

)

-- Each customer's log-odds move further than those of their mean. The figures are rounded, so that
-- the order of a sum cannot change a fit.
select
    reference_date,
    cast(
        ln(stayed / (1 - stayed) * (1 - foreseen) / foreseen) * foreseen * (1 - foreseen) / slope
        as decimal(12, 4)
    ) as season,
    cast(1 / sqrt(customers * slope) as decimal(12, 4)) as season_sd
from shares
where customers * slope >= 1
