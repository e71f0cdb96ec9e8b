{{ config(post_hook='{{ churn_bandit.churn_stop_on_problem(this) }}') }}
{% set control = churn_setting('control_treatment') %}
{% set purchase_events = churn_setting('purchase_events') %}
{% set never_empty = ['events', 'subscriptions', 'observations', 'candidates'] %}

with events as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_stg_events') }}

),

treatments as (

    select * from {{ ref('churn_bandit', 'churn_stg_treatments') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_stg_observations') }}

),

subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_stg_subscriptions') }}

),

currencies as (

    {% for input, money in {
        'events': 'coalesce(amount, unit_price)',
        'subscriptions': 'monthly_price',
        'products': 'price',
        'contacts': 'cost',
        'treatments': 'cost',
    }.items() %}
        select distinct upper(currency) as currency
        from {{ ref('churn_bandit', 'churn_stg_' ~ input) }}
        where currency is not null and {{ money }} <> 0
        {{ 'union all' if not loop.last }}
    {% endfor %}

),

problems as (

    {% for input in never_empty if churn_has_input(input) %}
        select
            'The {{ input }} input is empty: '
            || 'load it, or correct churn_inputs.{{ input }}.' as problem
        where not exists (select 1 from {{ ref('churn_bandit', 'churn_stg_' ~ input) }})
        union all
    {% endfor %}

    select
        'No event has a type in churn_purchase_events ('
        || {{ churn_text(purchase_events | join(', ')) }}
        || '): list the types that are purchases, such as ''' || min(event_type) || '''.' as problem
    from (select distinct event_type from events) as event_types
    -- Beside subscriptions, events are usage and need no purchases.
    where not exists (select 1 from subscriptions)
    having not bool_or({{ churn_is_purchase_type('event_type') }})

    union all
    select
        'In the subscriptions input, column ended_at has the value ' || ended_at
        || ', before the started_at of customer ' || customer_id
        || ': correct it, or leave it empty while the subscription runs.' as problem
    from subscriptions
    where cast(ended_at as date) < cast(started_at as date)

    union all
    {{ churn_treatment_problems('treatments') }}

    union all
    select
        {{ churn_text("No row of observations has the treatment '" ~ control ~ "'") }}
        || ': set churn_control_treatment to your name for doing nothing, one of '
        || {{ churn_joined('treatment', ', ', 'treatment') }} || '.' as problem
    from (select distinct treatment from observations) as observed
    having not bool_or({{ churn_name_key('treatment') }} = {{ churn_control_key() }})

    union all
    select
        'The inputs have more than one currency ('
        || {{ churn_joined('currency', ', ', 'currency') }}
        || '): convert the amounts to one '
        || 'or, if they are so already, map currency to null in churn_columns.' as problem
    from (select distinct currency from currencies) as used
    having count(*) > 1

    union all
    select
        'In the events input, the event_id ''' || event_id || ''' is on rows that differ: keep the '
        || 'right one or, if that is no key, set churn_columns.events.event_id to null.' as problem
    from (
        select distinct
            event_id,
            customer_id,
            {{ churn_event_details() }}
        from events
        where event_id is not null
    ) as versions
    group by event_id, customer_id, product_id
    having count(*) > 1

    union all
    select
        'In the subscriptions input, customer ''' || customer_id || ''' has one subscription from '
        || started_at || ' with different ends or prices: keep its latest state or, if they are '
        || 'two, give each its own subscription_id.' as problem
    from {{ ref('churn_bandit', 'churn_subscription_states') }}
    where not is_superseded
    group by customer_id, started_at, plan_key
    having count(*) > 1 or max(prices) > 1

    union all
    select
        'In the observations input, customer ''' || customer_id || ''' has rows that differ'
        || coalesce(' on ' || reference_date, '') || ': keep the right one, or give each its own '
        || 'reference_date.' as problem
    from (
        select distinct
            customer_id,
            reference_date,
            {{ churn_name_key('treatment') }} as treatment_key,
            {{ churn_feature_columns(ref('churn_bandit', 'churn_stg_observations')) }}
            retained
        from observations
        where customer_id is not null and retained is not null
    ) as versions
    where reference_date is not null or treatment_key is null
    group by customer_id, reference_date, treatment_key
    having count(*) > 1

    {% for input in ['contacts', 'observations'] %}
        union all
        select
            'In the {{ input }} input, column probability has the value ' || min(probability)
            || ': give the chance of the treatment received, above 0 and at most 1, '
            || 'or leave it empty.' as problem
        from {{ ref('churn_bandit', 'churn_stg_' ~ input) }}
        where probability <= 0 or probability > 1
    {% endfor %}

    union all
    select
        'In the contacts input, column cost has the value ' || min(cost)
        || ': give what the contact cost, 0 or more, or leave it empty.' as problem
    from {{ ref('churn_bandit', 'churn_stg_contacts') }}
    where cost < 0

    {% for input, keys in {
        'products': ['product_id'],
        'customers': ['customer_id', 'valid_from'],
        'features': ['customer_id', 'valid_from'],
        'candidates': ['customer_id'],
    }.items() %}
        union all
        {{ churn_conflicting_rows(input, ref('churn_bandit', 'churn_stg_' ~ input), keys) }}
    {% endfor %}

)

select problem
from problems
where problem is not null
