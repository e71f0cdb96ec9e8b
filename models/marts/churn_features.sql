with moments as (

    select
        customer_id,
        reference_date,
        cast(reference_date as timestamp) as known_before
    from {{ ref('churn_bandit', 'churn_active_clients') }}

),

features as (

    {{ churn_features_of('moments') }}

)

select * from features
