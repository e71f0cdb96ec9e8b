with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_policy_values') }}

)

select
    policy,
    budget_multiple,
    budget,
    customers_treated,
    cost,
    customers_saved,
    customers_saved_lower,
    customers_saved_upper,
    net_profit,
    net_profit_lower,
    net_profit_upper,
    our_gain,
    our_gain_lower,
    our_gain_upper,
    measured_share
from fitted
where part = 'policy_values'
