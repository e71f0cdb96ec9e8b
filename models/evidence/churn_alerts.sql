{% set days_to_start_sending = [7, churn_setting('delivery_days')] | min %}

with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

verdict as (

    select * from {{ ref('churn_bandit', 'churn_verdict') }}

),

delivery as (

    select
        *,
        max(reference_date) over () as latest_round,
        bool_or(is_carried_out) over (partition by reference_date) as was_any_sent
    from {{ ref('churn_bandit', 'churn_round_delivery') }}

),

fits as (

    select cast(max(value) as integer) as age_days
    from {{ ref('churn_bandit', 'churn_diagnostics') }}
    where metric = 'fit_age_days'

)

select
    'poor verdict' as alert,
    trim(reason || ' ' || advice) as message
from verdict
where tone = 'poor'

union all
select
    'undelivered round' as alert,
    'The round of ' || delivery.reference_date || ' issued ' || delivery.treatment || ' to '
    || delivery.issued || ' customers, and contacts shows ' || delivery.delivered
    || ' delivered. Load the contacts and score again; or, if nothing was sent, withdraw it.'
        as message
from delivery
cross join run
where
    not delivery.is_carried_out
    -- A handful may all be out of reach.
    and (delivery.issued - delivery.erased >= 20 or not delivery.was_any_sent)
    and delivery.reference_date + {{ days_to_start_sending }} <= run.reference_date
    -- An old failure must not sound for ever.
    and (
        delivery.reference_date = delivery.latest_round
        or {{ churn_window_end('delivery.reference_date') }} >= run.reference_date
    )

union all
select
    'old fit' as alert,
    'The fit is ' || fits.age_days || ' days old, more than a window. '
    || 'Build with tag:churn_train.' as message
from fits
cross join run
where {{ churn_window_end('(run.reference_date - fits.age_days)') }} < run.reference_date
