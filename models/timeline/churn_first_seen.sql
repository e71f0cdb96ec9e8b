with events as (

    select * from {{ ref('churn_bandit', 'churn_events') }}

)

select
    customer_id,
    min(event_date) as first_seen_date
from events
group by customer_id
