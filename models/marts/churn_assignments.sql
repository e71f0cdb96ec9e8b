with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_assignments') }}

)

select
    customer_id,
    reference_date,
    treatment,
    reason,
    priority,
    sampled_uplift,
    expected_uplift,
    expected_cost,
    expected_net_value,
    assignment_probability,
    arm_probabilities,
    is_holdout,
    false as is_issued
from fitted
where part = 'assignments'
