select
    treatment,
    count(*) as customers,
    sum(expected_cost) as cost,
    sum(expected_uplift) as saved,
    sum(expected_net_value) as net_value,
    mode() within group (order by segment) as segment
from {{ ref('churn_bandit', 'churn_assignments') }}
left join {{ ref('churn_bandit', 'churn_uplift_posteriors') }} using (customer_id, treatment)
where priority is not null
group by treatment
order by net_value desc, treatment
