{% set given_date = churn_setting('reference_date') %}

with settings as (

    select * from {{ ref('churn_bandit', 'churn_settings') }}

),

event_days as (

    select distinct event_date from {{ ref('churn_bandit', 'churn_events') }}

),

span as (

    select
        min(event_date) as data_start,
        least(max(event_date) + 1, {{ churn_today() }}) as data_end
    from event_days

),

decided as (

    select
        span.*,
        {% if given_date %}
            cast({{ churn_text(given_date) }} as date) as reference_date
        {% else %}
            span.data_end as reference_date
        {% endif %}
    from span

),

run as (

    select
        decided.*,
        -- Training stops here, so that nothing from the decision date on can reach a model.
        (
            select max(event_days.event_date) + 1
            from event_days
            where event_days.event_date < decided.reference_date
        ) as known_until
    from decided

)

select
    run.reference_date,
    run.data_start,
    run.data_end,
    run.known_until,
    settings.settings,
    settings.product_version,
    settings.window_length_in_days,
    case
        when {{ not churn_has_input('events') }} then null
        when run.data_start is null
            then
                'No event has both a customer_id and an event_at between 1971 and today: '
                || 'check churn_columns.events.'
        when run.reference_date - run.data_end > settings.window_length_in_days / 4
            then
                'churn_reference_date is ' || run.reference_date || ' but the last event is on '
                || run.data_end - 1 || ', so everyone would look like a churner: load the '
                || 'missing events, or set the date to ' || run.data_end || '.'
    end as problem
from run
cross join settings
