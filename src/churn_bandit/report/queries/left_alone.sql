select case when reason = 'pilot' then 'not drawn for the pilot' else reason end as reason, count(*) as customers
from {{ ref('churn_bandit', 'churn_assignments') }}
where priority is null
group by 1
order by 2 desc, 1
