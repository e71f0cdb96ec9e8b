with customer_values as (

    select * from {{ ref('churn_bandit', 'churn_customer_values') }}

),

customers as (

    select * from {{ ref('churn_bandit', 'churn_customers') }}

),

audience as (

    select
        customer_values.*,
        customers.is_contactable,
        {{ churn_hash_fraction("'holdout' || customer_values.customer_id") }}
        < {{ churn_setting('holdout_rate') }} as is_holdout
    from customer_values
    left join customers on customer_values.customer_id = customers.customer_id

)

select
    customer_id,
    reference_date,
    lifetime_value,
    window_revenue,
    is_holdout,
    case
        when not is_contactable then 'not contactable'
        when is_holdout then 'holdout'
        when lifetime_value is null then 'no lifetime value'
    end as excluded_because
from audience
