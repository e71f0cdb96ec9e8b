with customer_values as (

    select * from {{ ref('churn_bandit', 'churn_customer_values') }}

),

scoring as (

    select * from {{ ref('churn_bandit', 'churn_scoring') }}

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_contacts') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

decisions as (

    select
        customer_id,
        contact_date as decided_on,
        true as is_treated
    from contacts
    where not is_control
    union all
    select
        customer_id,
        reference_date as decided_on,
        true as is_treated
    from observations
    where not is_control
    union all
    select
        customer_id,
        reference_date as decided_on,
        is_treated
    from rounds
    where is_resting

),

resting as (

    select
        decisions.customer_id,
        bool_or(decisions.is_treated) as is_treated
    from decisions
    inner join run
        on
            decisions.decided_on < run.reference_date
            and {{ churn_cooldown_end('decisions.decided_on') }} > run.reference_date
    group by decisions.customer_id

),

audience as (

    select
        customer_values.*,
        scoring.is_contactable,
        scoring.has_given_notice,
        resting.is_treated as was_treated,
        {{ churn_hash_fraction("'holdout' || customer_values.customer_id") }}
        < {{ churn_setting('holdout_rate') }} as is_holdout
    from customer_values
    inner join scoring on customer_values.customer_id = scoring.customer_id
    left join resting on customer_values.customer_id = resting.customer_id

)

select
    customer_id,
    reference_date,
    lifetime_value,
    value_source,
    window_revenue,
    is_holdout,
    case
        when not is_contactable then 'not contactable'
        when has_given_notice then 'gave notice'
        when is_holdout then 'holdout'
        when was_treated then 'cooldown'
        when not was_treated then 'cooldown as a control'
        when lifetime_value is null then 'no lifetime value'
    end as excluded_because
from audience
