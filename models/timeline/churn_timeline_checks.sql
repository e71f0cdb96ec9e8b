{{ config(post_hook='{{ churn_bandit.churn_stop_on_problem(this) }}') }}
{% set limits = churn_limits() %}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

points as (

    select * from {{ ref('churn_bandit', 'churn_current_points') }}

),

history as (

    select bool_or(dates.window_end <= run.known_until) as is_enough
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
                when run.reference_date - run.data_end > {{ churn_window_length_in_days() / 4 }}
                    then
                        'churn_reference_date is ' || run.reference_date || ' but the data ends '
                        || 'on ' || run.data_end - 1 || ', so everyone would look like a churner: '
                        || 'load the missing events, or set the date to ' || run.data_end || '.'
                when run.last_contact_date - run.data_end >= {{ limits.days_without_events }}
                    then
                        'In the events input, column event_at ends on ' || run.data_end - 1
                        || ' but contacts go on until ' || run.last_contact_date || ', so the log '
                        || 'has stopped loading: load the missing events, or set '
                        || 'churn_reference_date to ' || run.data_end || ' to decide as of then.'
                when history.is_enough is not true
                    then
                        'The data starts on ' || run.data_start || ', too little history before '
                        || run.reference_date || ' for one window of features and one closed '
                        || 'window of outcomes: load older data, or shorten churn_window_months.'
            {% endif %}
            when not exists (select 1 from points)
                then
                    'There is nobody to decide on at ' || run.reference_date || ': check '
                    || 'churn_reference_date, churn_active_amount, and that events have an amount '
                    || 'or a price.'
        end as problem
    from run
    cross join history

)

select problem from checked
where problem is not null
