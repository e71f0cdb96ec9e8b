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
        round(20 * ln(retention_if_untreated / (1 - retention_if_untreated))) / 20 as log_odds,
        {{ churn_ratio(churn_limits().season_rows, 'count(*) over (partition by reference_date)') }}
            as sampling_rate
    from rounds
    where reason = 'holdout' and retention_if_untreated > 0 and retention_if_untreated < 1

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
    where not {{ churn_has_gap_around('sampled.reference_date') }}

),

window_outcomes as (

    {{ churn_outcomes_of('windows') }}

),

outcomes as (

    select
        customer_id,
        reference_date,
        {{ churn_retained('churn_kind') }} as retained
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

bands as (

    select
        sampled.reference_date,
        sampled.log_odds,
        count(*) as customers,
        sum(outcomes.retained) as stayers
    from sampled
    inner join outcomes
        on
            sampled.customer_id = outcomes.customer_id
            and sampled.reference_date = outcomes.reference_date
    group by sampled.reference_date, sampled.log_odds

),

shifts as (

    {{ churn_numbers(-400, 400, 'hundredths') }}

),

shifted as (

    select
        bands.*,
        shifts.hundredths,
        1 / (1 + exp(-bands.log_odds - shifts.hundredths / 100.0)) as retention
    from bands
    cross join shifts

),

fits as (

    select
        reference_date,
        hundredths,
        sum(customers * retention * (1 - retention)) as information,
        row_number() over (
            partition by reference_date
            order by abs(sum(stayers - customers * retention)), hundredths
        ) as closeness
    from shifted
    group by reference_date, hundredths

)

select
    reference_date,
    hundredths / 100.0 as season,
    -- Rounded, so that the order of a sum cannot change a fit.
    cast(1 / sqrt(information) as decimal(12, 3)) as season_sd
from fits
where closeness = 1 and information >= 1
