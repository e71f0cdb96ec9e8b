-- Without the examples, which name customers.
select input, issue, handling, row_count
from {{ ref('churn_bandit', 'churn_data_quality') }}
order by input, issue
