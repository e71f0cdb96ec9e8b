with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_values') }}

)

select
    customer_id,
    reference_date,
    lifetime_value,
    value_source,
    window_revenue
from fitted
where part = 'values'
