with points as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_past_points') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

),

{% for purpose in ['snapshot', 'campaign'] %}
    -- A definition tells its rows apart by customer and date, so it takes one purpose at a time.
    {{ purpose }}_windows as {{ churn_inlined() }} (

        select * from points
        where purpose = '{{ purpose }}' and is_closed and window_end is not null

    ),

    {{ purpose }}_outcomes as (

        {{ churn_outcomes_of(purpose ~ '_windows') }}

    ){{ ',' if not loop.last }}
{% endfor %}

{% for purpose in ['snapshot', 'campaign'] %}
    select
        windows.decision_id,
        outcomes.churned,
        outcomes.churn_kind,
        cast(coalesce(outcomes.settled_at, windows.window_end) as timestamp) as settled_at
    from {{ purpose }}_windows as windows
    inner join {{ purpose }}_outcomes as outcomes
        on
            windows.customer_id = outcomes.customer_id
            and windows.reference_date = outcomes.reference_date
    union all
{% endfor %}
select
    decision_id,
    1 - retained as churned,
    case when retained = 0 then 'deliberate' end as churn_kind,
    null as settled_at
from observations
where retained is not null
