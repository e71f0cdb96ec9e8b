select
    case reason
        when 'pilot' then 'not drawn for the pilot'
        when 'exploration' then 'left out by lot, to learn'
        else reason
    end as reason,
    count(*) as customers
from {{ ref('churn_bandit', 'churn_assignments') }}
where priority is null
group by 1
order by 2 desc, 1
