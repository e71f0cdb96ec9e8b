{{ config(post_hook='{{ churn_bandit.churn_add_other_batches() }}') }}
{% set active_clients = ref('churn_bandit', 'churn_active_clients') %}
{% set in_batch = churn_in_first_batch('customer_id', active_clients, cost_per_row=4) %}

with moments as (

    select
        customer_id,
        reference_date,
        cast(reference_date as timestamp) as known_before
    from {{ active_clients }}
    where {{ in_batch }}

),

features as (

    {{ churn_features_of('moments', among=in_batch) }}

)

select * from features
