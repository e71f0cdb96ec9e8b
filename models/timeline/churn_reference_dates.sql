with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

steps as (

    {{ churn_numbers(0, churn_limits().reference_dates - 1, 'step') }}

),

stepped as (

    select
        steps.step,
        run.data_start,
        run.data_end,
        run.known_until,
        run.first_lapse_date,
        {{ churn_steps_before('run.reference_date', 'steps.step') }} as reference_date
    from run
    cross join steps
    where run.data_start is not null

),

dates as (

    select
        *,
        {{ churn_window_end('reference_date') }} as window_end,
        {{ churn_has_gap('reference_date', churn_window_end('reference_date')) }} as has_gap
    from stepped
    -- A look-back window with days missing would understate every feature.
    where
        step = 0
        or (
            {{ churn_window_start('reference_date') }} >= data_start
            and not {{ churn_has_gap(churn_window_start('reference_date'), 'reference_date') }}
        )

)

select
    reference_date,
    window_end,
    step = 0 as is_decision_date,
    window_end <= data_end and not has_gap as is_closed,
    coalesce(window_end <= known_until, false)
    and not has_gap
    and coalesce({{ churn_steps_before('first_lapse_date', 1) }} <= reference_date, true)
        as is_for_training
from dates
