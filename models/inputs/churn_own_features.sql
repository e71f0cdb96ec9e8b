with features as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_features') }}
    where customer_id is not null and valid_from is not null

)

select
    customer_id,
    valid_from,
    {{ churn_feature_columns(ref('churn_bandit', 'churn_stg_features')) }}
    case
        when count(*) over (partition by customer_id, valid_from) > 1
            then
                'In the features input, column customer_id has the value ''' || customer_id
                || ''' on rows that differ but share a valid_from: keep one of them.'
    end as problem
from features
