select
    priority,
    customer_id,
    treatment,
    cast(expected_uplift as decimal(6, 3)) as uplift,
    cast(expected_cost as decimal(18, 2)) as expected_cost,
    cast(expected_net_value as decimal(18, 2)) as net_value
from {{ ref('churn_bandit', 'churn_assignments') }}
where priority is not null
order by priority
