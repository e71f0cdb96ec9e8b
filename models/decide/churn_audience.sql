with customer_values as (

    select * from {{ ref('churn_bandit', 'churn_customer_values') }}

),

features as (

    select * from {{ ref('churn_bandit', 'churn_current_features') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_observations') }}

),

catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

this_round as (

    select * from {{ ref('churn_bandit', 'churn_round') }}

),

{% for input in ['customers', 'candidates'] %}
    {{ input }} as (

        {{ churn_stage(input, as_given=true) }}

    ),
{% endfor %}

contacts as (

    {{ churn_stage('contacts') }}

),

logged as (

    {{ churn_logged_rows(churn_log_with_history()) }}

),

listed as (

    select distinct customer_id from customers

),

barred as (

    {{ churn_barred_customers('customers', 'candidates') }}

),

decisions as (

    select
        customer_id,
        cast(contacted_at as date) as decided_on,
        true as is_treated
    from contacts
    where {{ churn_name_key('treatment') }} <> {{ churn_control_key() }}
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
    from logged
    where is_resting and withdrawn_at is null

),

rests as (

    select
        decisions.customer_id,
        decisions.is_treated
    from decisions
    inner join this_round
        on
            decisions.decided_on < this_round.reference_date
            and {{ churn_cooldown_end('decisions.decided_on') }} > this_round.reference_date
    union all
    -- A round that replaces a withdrawn one must not repeat what that one delivered.
    select
        logged.customer_id,
        logged.is_treated
    from logged
    inner join contacts on {{ churn_delivers('contacts', 'logged') }}
    inner join this_round on contacts.contacted_at >= this_round.reference_date
    where logged.withdrawn_at is not null

),

resting as (

    select
        customer_id,
        bool_or(is_treated) as is_treated
    from rests
    group by customer_id

),

-- Where a list of customers is itself the audience, it includes those who have left.
leavers as (

    select customer_id
    from observations
    where is_customer_list and not {{ churn_has_input('candidates') }}
    group by customer_id
    having
        max(coalesce(reference_date, {{ churn_never() }})) filter (where retained = 0)
        = max(coalesce(reference_date, {{ churn_never() }}))

),

valued as (

    select
        *,
        {{ churn_hash_fraction("'holdout' || customer_id") }} < {{ churn_setting('holdout_rate') }}
            as is_holdout
    from customer_values

)

select
    valued.customer_id,
    valued.reference_date,
    valued.lifetime_value,
    valued.window_revenue,
    valued.is_holdout,
    listed.customer_id is not null as was_in_customers,
    resting.customer_id is null and valued.lifetime_value is not null as is_free,
    case
        when (select bool_or(catalogue.is_assignable) from catalogue) is not true
            then 'no treatments'
        when barred.customer_id is not null or {{ churn_has_failed_to_load('customers') }}
            then 'not contactable'
        when {{ churn_has_failed_to_load('eligibility') }} then 'not eligible'
        {% if churn_has_input('subscriptions') %}
            when features.feature__has_given_notice = 1 then 'gave notice'
        {% endif %}
        when leavers.customer_id is not null then 'already churned'
        when valued.is_holdout then 'holdout'
        when resting.is_treated then 'cooldown'
        when not resting.is_treated then 'cooldown as a control'
        when valued.lifetime_value is null then 'no lifetime value'
    end as excluded_because
from valued
inner join features on valued.customer_id = features.customer_id
left join listed on valued.customer_id = listed.customer_id
left join barred on valued.customer_id = barred.customer_id
left join leavers on valued.customer_id = leavers.customer_id
left join resting on valued.customer_id = resting.customer_id
