select reason, count(*) as customers
from {{ ref('churn_bandit', 'churn_assignments') }}
where priority is null
group by reason
order by customers desc, reason
