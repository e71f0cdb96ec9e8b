with history as (

    select * from {{ ref('churn_bandit', 'churn_risk_training') }}

),

counted as (

    select
        reference_date,
        cast(count(*) as integer) as customers,
        {{ churn_ratio('sum(churned)', 'count(*)') }} as churn_rate,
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
    least(centre + margin, 1) as churn_rate_upper
from margins
