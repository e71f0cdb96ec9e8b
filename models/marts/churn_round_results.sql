with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_results') }}

)

select
    reference_date,
    is_total,
    customers_treated,
    retention,
    holdout_retention,
    cost,
    customers_saved,
    customers_saved_lower,
    customers_saved_upper,
    net_profit,
    net_profit_lower,
    net_profit_upper,
    predicted_customers_saved,
    predicted_net_profit,
    note
from fitted
where part = 'results'
