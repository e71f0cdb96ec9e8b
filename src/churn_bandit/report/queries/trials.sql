select treatment, min(reference_date) as first_round
from {{ ref('churn_bandit', 'churn_earlier_rounds') }}
where reason = 'trial' and is_treated
group by treatment
order by first_round, treatment
