select
    treatment,
    cost,
    discount_rate,
    capacity
from {{ ref('churn_bandit', 'churn_demo_treatments') }}
union all
select
    'gift' as treatment,
    2 as cost,  -- noqa: RF04
    0 as discount_rate,
    null as capacity
from {{ ref('churn_bandit', 'churn_demo_clock') }}
where today >= cast('2026-03-01' as date)
