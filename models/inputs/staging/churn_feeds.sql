{% set given_days = churn_setting('longest_silence_days') %}

with days as (

    select * from {{ ref('churn_bandit', 'churn_feed_days') }}

),

spacings as (

    select
        feed,
        count(days_since_like) as intervals,
        avg(volume) as volume,
        percentile_disc(0.5) within group (order by days_since_like) as typical_days,
        sum(volume) as all_rows,
        -- Never the longest of all, which may be the fault itself.
        case
            when count(days_since_like) >= 10
                then percentile_disc(0.9) within group (order by days_since_like)
            else percentile_disc(0.8) within group (order by days_since_like)
        end as long_days
    from days
    where is_busy
    group by feed

),

-- Rows that come at random wait this long once in 10,000 times. A monthly feed has missed a month.
rhythms as (

    select
        feed,
        all_rows,
        case
            when intervals >= 5 and all_rows >= 50 then greatest(
                long_days + 4 * (long_days - typical_days) + typical_days / 2.0,
                {{ given_days or 3 }}
            )
        end as unusual_days,
        -- A sparse feed's rhythm is poorly known, so about 15 rows must have failed to come.
        6.5 * long_days / volume as telling_days
    from spacings

),

strays as (

    select
        days.feed,
        min(days.feed_date) as first_date
    from days
    inner join rhythms on days.feed = rhythms.feed
    where
        days.is_busy
        and days.days_since_like > rhythms.unusual_days
        and days.rows_from_here <= least(25, rhythms.all_rows / 50.0)
    group by days.feed

),

last_busy as (

    select
        days.feed,
        max(days.feed_date) as feed_date
    from days
    left join strays on days.feed = strays.feed
    where days.is_busy and coalesce(days.feed_date < strays.first_date, true)
    group by days.feed

)

select
    rhythms.feed,
    max(days.feed_date) + 1 as ends_before,
    case
        when rhythms.unusual_days is not null
            then greatest(rhythms.unusual_days, rhythms.telling_days)
    end as longest_silence_days
from rhythms
inner join last_busy on rhythms.feed = last_busy.feed
inner join days
    on
        rhythms.feed = days.feed
        and coalesce(
            {{ churn_days_between('last_busy.feed_date', 'days.feed_date') }}
            <= rhythms.unusual_days,
            true
        )
group by rhythms.feed, rhythms.unusual_days, rhythms.telling_days
