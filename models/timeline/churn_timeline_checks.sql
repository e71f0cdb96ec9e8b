{{ config(post_hook='{{ churn_bandit.churn_stop_on_problem(this) }}') }}
{% set limits = churn_limits() %}
{% set gap_fix = 'load the missing rows, remove misdated ones after it, or set '
    ~ 'churn_longest_silence_days if it is real.' %}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

gaps as (

    select * from {{ ref('churn_bandit', 'churn_feed_gaps') }}

),

points as (

    select * from {{ ref('churn_bandit', 'churn_current_points') }}

),

stale as (

    {{ churn_stale_feeds('least(run.reference_date, run.data_end)') }}

),

missing as (

    select
        'The ' || gaps.feed || ' have a gap from ' || gaps.starts_on || ' to '
        || (gaps.ends_before - 1) as finding,
        {{ churn_overlaps_gap(
            'gaps', churn_window_start('run.reference_date'), 'run.reference_date'
        ) }} as is_recent
    from gaps
    cross join run

),

-- Whatever the features, chance gives at least this many triples for so many pairs and singles.
repeats as (

    select
        count(*) filter (where customers = 2) as pairs,
        count(*) filter (where customers = 3) as triples,
        2 * power(count(*) filter (where customers = 2), 2)
        / (3 * count(*) filter (where customers = 1) + 3) as least_triples
    from {{ ref('churn_bandit', 'churn_observation_copies') }}

),

history as (

    select
        bool_or(dates.window_end <= run.known_until and dates.is_closed) as is_enough,
        (select max(missing.finding) from missing) as gap
    from dates
    cross join run

),

checked as (

    select
        case
            when (select count(*) from arms) > {{ limits.treatments + 1 }}
                then
                    'There are ' || (select count(*) - 1 from arms) || ' different treatments '
                    || 'and the limit is {{ limits.treatments }}: name the kind of '
                    || 'treatment (email, call), not each campaign.'
            {% if not churn_has_input('observations') %}
                when run.data_start is null
                    then
                        'No row of the log has both a customer_id and a date between 1971 and '
                        || 'today: check churn_columns.'
                when
                    {{ churn_days_between('run.data_end', 'run.reference_date') }}
                    > {{ [churn_window_length_in_days() / 4, churn_harmless_silence()] | max }}
                    then
                        'churn_reference_date is ' || run.reference_date || ' but the data ends '
                        || 'on ' || (run.data_end - 1)
                        || ', so everyone would look like a churner, '
                        || 'and leavers like customers: load the missing rows, '
                        || 'or set the date to ' || run.data_end || '.'
                when exists (select 1 from stale) then (select min(stale.problem) from stale)
                when
                    {{ churn_has_input('events') }}
                    and {{ churn_days_between('run.data_end', 'run.last_contact_date') }}
                    >= {{ limits.days_without_events }}
                    then
                        'In the events input, column event_at ends on ' || (run.data_end - 1)
                        || ' but contacts go on until ' || run.last_contact_date || ', so the log '
                        || 'has stopped loading: load the missing events, or set '
                        || 'churn_reference_date to ' || run.data_end || ' to decide as of then.'
                when (select bool_or(missing.is_recent) from missing)
                    then
                        (
                            select max(missing.finding) from missing
                            where missing.is_recent
                        )
                        || ', which would distort every customer''s recent history: {{ gap_fix }}'
                when history.is_enough is not true and history.gap is not null
                    then history.gap || ', which leaves too little to learn from: {{ gap_fix }}'
                when history.is_enough is not true
                    then
                        'The data starts on ' || run.data_start || ', too little history before '
                        || run.reference_date || ' for one window of features and one closed '
                        || 'window of outcomes: load older data, or shorten churn_window_months.'
            {% endif %}
            when repeats.least_triples - repeats.triples > 4 * sqrt(repeats.least_triples)
                then
                    'In the observations input, ' || repeats.pairs || ' rows come exactly twice, '
                    || 'more than chance explains, so part of it was loaded twice: remove the '
                    || 'copies, or add a customer_id.'
            when not exists (select 1 from points)
                then
                    'There is nobody to decide on at ' || run.reference_date || ': check '
                    || 'churn_reference_date, churn_active_amount, and that events have an amount '
                    || 'or a price.'
        end as problem
    from run
    cross join history
    cross join repeats

)

select problem from checked
where problem is not null
