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

staged_contacts as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

withdrawn as (

    select * from {{ ref('churn_bandit', 'churn_withdrawn_rounds') }}

),

staged_customers as (

    select * from {{ ref('churn_bandit', 'churn_stg_customers') }}

),

staged_candidates as (

    select * from {{ ref('churn_bandit', 'churn_stg_candidates') }}

),

barred as (

    {{ churn_barred_customers('staged_customers', 'staged_candidates') }}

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

rests as (

    select
        decisions.customer_id,
        decisions.is_treated
    from decisions
    inner join run
        on
            decisions.decided_on < run.reference_date
            and {{ churn_cooldown_end('decisions.decided_on') }} > run.reference_date
    union all
    -- A round that replaces a withdrawn one must not repeat what that one delivered.
    select
        withdrawn.customer_id,
        withdrawn.is_treated
    from withdrawn
    inner join staged_contacts on {{ churn_delivers('staged_contacts', 'withdrawn') }}
    inner join run on staged_contacts.contacted_at >= run.reference_date
    where withdrawn.is_treated

),

resting as (

    select
        customer_id,
        bool_or(is_treated) as is_treated
    from rests
    group by customer_id

),

audience as (

    select
        customer_values.*,
        barred.customer_id is not null
        or {{ churn_has_failed_to_load('customers') }} as is_barred,
        scoring.has_given_notice,
        resting.is_treated as was_treated,
        {{ churn_hash_fraction("'holdout' || customer_values.customer_id") }}
        < {{ churn_setting('holdout_rate') }} as is_holdout
    from customer_values
    inner join scoring on customer_values.customer_id = scoring.customer_id
    left join barred on customer_values.customer_id = barred.customer_id
    left join resting on customer_values.customer_id = resting.customer_id

)

select
    customer_id,
    reference_date,
    lifetime_value,
    value_source,
    window_revenue,
    is_holdout,
    (
        select coalesce(max(withdrawn.issue_number), 0) + 1
        from withdrawn
        inner join run on withdrawn.reference_date = run.reference_date
    ) as issue_number,
    case
        when is_barred then 'not contactable'
        when {{ churn_has_failed_to_load('eligibility') }} then 'not eligible'
        when has_given_notice then 'gave notice'
        when is_holdout then 'holdout'
        when was_treated then 'cooldown'
        when not was_treated then 'cooldown as a control'
        when lifetime_value is null then 'no lifetime value'
    end as excluded_because
from audience
