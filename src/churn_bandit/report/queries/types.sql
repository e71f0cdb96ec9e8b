select treatment, avg(persuadable) as persuadable, avg(sleeping_dog) as sleeping_dog
from {{ ref('churn_bandit', 'churn_customer_types') }}
group by treatment
