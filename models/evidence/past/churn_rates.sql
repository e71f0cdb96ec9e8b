with targets as (

    select * from {{ ref('churn_bandit', 'churn_targets') }}

),

dates as (

    select * from {{ ref('churn_bandit', 'churn_reference_dates') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

),

history as (

    select
        targets.reference_date,
        targets.churned,
        targets.churn_kind
    from targets
    inner join dates on targets.reference_date = dates.reference_date
    where dates.is_for_training
    union all
    select
        reference_date,
        1 - retained as churned,
        case when retained = 0 then 'deliberate' end as churn_kind
    from observations
    where retained is not null

),

counted as (

    select
        reference_date,
        cast(count(*) as integer) as customers,
        {{ churn_ratio('sum(churned)', 'count(*)') }} as churn_rate,
        {% for kind in churn_kinds() %}
            avg(cast(case when churn_kind = '{{ kind }}' then 1 else 0 end as {{ churn_double() }}))
                as {{ kind }}_rate,
        {% endfor %}
        -- Agresti and Coull's adjustment keeps the interval honest near 0.
        {{ churn_ratio('sum(churned) + 1.353', 'count(*) + 2.706') }} as centre
    from history
    group by reference_date

),

margins as (

    select
        *,
        1.645 * sqrt(centre * (1 - centre) / (customers + 2.706)) as margin
    from counted

)

select
    reference_date,
    customers,
    churn_rate,
    greatest(centre - margin, 0) as churn_rate_lower,
    least(centre + margin, 1) as churn_rate_upper,
    deliberate_rate,
    incidental_rate,
    involuntary_rate
from margins
