with run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

customers as (

    select * from {{ ref('churn_bandit', 'churn_customers') }}

),

{% if churn_has_input('candidates') %}
    {% set features = ref('churn_bandit', 'churn_stg_candidates') %}

    identified as (

        select
            {{ churn_id_or_row_hash(features) }} as customer_id,
            {{ churn_feature_columns(features) }}
            lifetime_value as own_value,
            window_revenue
        from {{ features }}

    ),

    candidates as (

        select distinct * from identified where customer_id is not null

    )

{% elif churn_has_input('observations') %}
    {% set features = ref('churn_bandit', 'churn_observations') %}

    observed as (

        select
            *,
            row_number() over (
                partition by customer_id
                order by reference_date desc nulls last, {{ churn_feature_columns(features) }}
                lifetime_value, window_revenue
            ) as age_rank
        from {{ features }}

    ),

    candidates as (

        select
            customer_id,
            {{ churn_feature_columns(features) }}
            lifetime_value as own_value,
            window_revenue
        from observed
        where age_rank = 1

    )

{% else %}
    {% set features = ref('churn_bandit', 'churn_features') %}

    candidates as (

        select
            features.customer_id,
            {{ churn_prefixed_features(features) }}
            cast(null as double precision) as own_value,
            active_clients.total_bought as window_revenue
        from {{ features.render() }} as features
        inner join run on features.reference_date = run.reference_date
        inner join {{ ref('churn_bandit', 'churn_active_clients').render() }} as active_clients
            on
                features.customer_id = active_clients.customer_id
                and features.reference_date = active_clients.reference_date

    )

{% endif %}

select
    candidates.*,
    run.reference_date,
    coalesce(candidates.own_value, customers.lifetime_value) as lifetime_value,
    {{ 'candidates.feature__has_given_notice = 1' if churn_has_input('subscriptions') else false }}
        as has_given_notice,
    case
        when candidates.customer_id is null
            then
                'There is nobody to decide on at ' || run.reference_date || ': check '
                || 'churn_reference_date, churn_active_amount, and that events have an amount '
                || 'or a price.'
    end as problem
from run
left join candidates on true
left join customers on candidates.customer_id = customers.customer_id
