{% set given_date = churn_setting('reference_date') %}
{% set labelled = 'subscription_days' if churn_has_input('subscriptions') else 'event_days' %}

with settings as (

    select * from {{ ref('churn_bandit', 'churn_settings') }}

),

subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

event_days as (

    select distinct event_date from {{ ref('churn_bandit', 'churn_events') }}

),

subscription_days as (

    select cast(started_at as date) as event_date from subscriptions
    union
    select cast(in_force_until as date) as event_date from subscriptions

),

span as (

    select
        greatest(min(event_date), (select min(seen.event_date) from subscription_days as seen))
            as data_start,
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
            select max(seen.event_date) + 1
            from {{ labelled }} as seen
            where seen.event_date < least(decided.reference_date, decided.data_end)
        ) as known_until,
        -- A table may keep only recent leavers. The time before the first would look free of churn.
        (select cast(min(subscriptions.lapsed_at) as date) from subscriptions) as first_lapse_date,
        (
            select cast(max(contacts.contacted_at) as date)
            from contacts
            where
                contacts.contacted_at
                < {{ 'decided.reference_date' if given_date else churn_today() }}
        ) as last_contact_date
    from decided

)

select
    run.reference_date,
    run.data_start,
    run.data_end,
    run.known_until,
    run.first_lapse_date,
    settings.settings,
    settings.product_version,
    settings.listed_features,
    settings.window_length_in_days,
    case
        when {{ churn_has_input('observations') }} then null
        when run.data_start is null
            then
                'No row of the log has both a customer_id and a date between 1971 and today: '
                || 'check churn_columns.'
        when run.reference_date - run.data_end > settings.window_length_in_days / 4
            then
                'churn_reference_date is ' || run.reference_date || ' but the data ends on '
                || run.data_end - 1 || ', so everyone would look like a churner: load the '
                || 'missing events, or set the date to ' || run.data_end || '.'
        when run.last_contact_date - run.data_end >= 13
            then
                'In the events input, column event_at ends on ' || run.data_end - 1
                || ' but contacts go on until ' || run.last_contact_date || ', so the log has '
                || 'stopped loading: load the missing events, or set churn_reference_date to '
                || run.data_end || ' to decide as of then.'
    end as problem
from run
cross join settings
