{% for name in [
    'events', 'subscriptions', 'products', 'contacts', 'observations', 'customers', 'features', 'candidates'
] %}
    {{ 'with' if loop.first }} {{ name }} as {{ churn_inlined() }} (

        select * from {{ ref('churn_bandit', 'churn_stg_' ~ name) }}

    ),
{% endfor %}

usable_events as {{ churn_inlined() }} (

    select * from {{ ref('churn_bandit', 'churn_events') }}

),

usable_subscriptions as (

    select * from {{ ref('churn_bandit', 'churn_subscriptions') }}

),

contact_days as (

    select * from {{ ref('churn_bandit', 'churn_contact_usage') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

findings as (

    {% for input, moment in [('events', 'event_at'), ('contacts', 'contacted_at')] %}
        {{ churn_finding(input, 'no customer', 'left out', moment) }}
        from {{ input }}
        where customer_id is null
        union all
        {{ churn_finding(
            input, 'no date, or one before 1971 or in the future', 'left out', moment
        ) }}
        from {{ input }}
        where customer_id is not null and not coalesce({{ churn_is_plausible(moment) }}, false)
        union all
    {% endfor %}

    {{ churn_finding('events', 'returns', 'count against spend', 'customer_id') }}
    from usable_events
    where is_return

    union all
    {{ churn_finding('events', 'purchases without a value', 'add nothing to spend', 'product_id') }}
    from usable_events
    where is_purchase and amount is null and not exists (select 1 from subscriptions)

    union all
    {{ churn_finding('events', 'unknown product', 'kept without categories', 'events.product_id') }}
    from events
    where
        events.product_id is not null
        and exists (select 1 from products)
        and not exists (
            select 1 from products
            where products.product_id = events.product_id
        )

    {% for input, moment in [('subscriptions', 'started_at'), ('features', 'valid_from')] %}
        union all
        {{ churn_finding(input, 'no customer or no ' ~ moment, 'left out', 'customer_id') }}
        from {{ input }}
        where customer_id is null or {{ moment }} is null
    {% endfor %}

    union all
    {{ churn_finding(
        'subscriptions', 'end_reason not in churn_end_reasons', 'taken as deliberate', 'end_reason'
    ) }}
    from usable_subscriptions
    where lapsed_at is not null and end_reason is not null and churn_kind is null

    union all
    {{ churn_finding('subscriptions', 'listed twice', 'latest state used', 'customer_id') }}
    from (
        select customer_id
        from subscriptions
        group by
            customer_id,
            started_at,
            coalesce(subscription_id, cast(monthly_price as {{ dbt.type_string() }}))
        having count(*) > greatest(count(distinct ended_at), 1)
    ) as repeated

    union all
    {{ churn_finding('subscriptions', 'ended on its first day', 'left out', 'customer_id') }}
    from subscriptions
    where cast(ended_at as date) = cast(started_at as date)

    union all
    {{ churn_finding('subscriptions', 'notice never carried out', 'ignored', 'customer_id') }}
    from usable_subscriptions
    inner join run on usable_subscriptions.notice_until <= run.reference_date
    where {{ churn_is_in_force('usable_subscriptions', 'run.reference_date') }}

    union all
    {{ churn_finding('events', 'id shared by many buyers', 'left out', 'events.customer_id') }}
    from events
    inner join {{ ref('churn_bandit', 'churn_shared_ids').render() }} as shared_ids
        on events.customer_id = shared_ids.customer_id

    union all
    {{ churn_finding('events', 'visits loaded more than once', 'counted once', 'event_at') }}
    from {{ ref('churn_bandit', 'churn_reloaded_visits') }}

    union all
    {{ churn_finding('events', 'event_id repeated', 'counted once', 'event_id') }}
    from (
        select event_id
        from events
        where event_id is not null
        group by event_id, customer_id, product_id
        having count(*) > 1
    ) as repeated

    union all
    {{ churn_finding('events', 'strays after the log has ended', 'left out', 'event_date') }}
    from usable_events
    inner join run on usable_events.event_date >= run.data_end
    where run.data_end < {{ churn_today() }}

    {% for input in ['events', 'subscriptions'] %}
        union all
        {{ churn_finding(
            input, 'gaps', 'windows that touch one are not learnt from',
            "starts_on || ' to ' || (ends_before - 1)"
        ) }}
        from {{ ref('churn_bandit', 'churn_feed_gaps') }}
        where feed {{ 'not' if input == 'events' }} like 'subscription%'
    {% endfor %}

    union all
    {{ churn_finding('observations', 'loaded more than once', 'counted once', 'row_hash') }}
    from {{ ref('churn_bandit', 'churn_observation_copies') }}
    where copies > customers

    union all
    {{ churn_finding('observations', 'key repeated', 'counted once', 'customer_id') }}
    from (
        select customer_id
        from observations
        where customer_id is not null and (reference_date is not null or treatment is null)
        group by customer_id, reference_date
        having count(*) > 1
    ) as repeated

    union all
    {{ churn_finding('observations', 'two arms on one date', 'not learnt from', 'customer_id') }}
    from {{ ref('churn_bandit', 'churn_observations') }}
    where is_mixed

    union all
    {{ churn_finding('contacts', 'no treatment', 'left out', 'customer_id') }}
    from contacts
    where treatment is null

    {% for issue, handling in [
        ('sent to a control of a round', 'still a control, so the effect may look weaker'),
        ('two treatments on one day', 'neither treated nor a control that day'),
        ('customer was not active', 'not learnt from: win-back is out of scope'),
        ('too early for a full window of features', 'not learnt from'),
        ('too near a gap in the log', 'not learnt from'),
        ('window still open', 'learnt from once it closes'),
    ] %}
        union all
        {{ churn_finding('contacts', issue, handling, "customer_id || ' on ' || contact_date") }}
        from contact_days
        where not_used_because = '{{ issue }}'
    {% endfor %}

    {% for input in ['contacts', 'observations'] %}
        union all
        {{ churn_finding(
            input, 'treatment not in the catalogue', 'learnt from, never assigned', 'arms.treatment'
        ) }}
        from {{ input }}
        inner join arms on {{ churn_name_key(input ~ '.treatment') }} = arms.treatment_key
        where not arms.is_in_catalogue and not arms.is_control
    {% endfor %}

    union all
    {{ churn_finding(
        'observations', 'no treatment or no outcome', 'not learnt from', 'customer_id'
    ) }}
    from observations
    where
        retained is null
        or (treatment is null and (select count(listed.treatment) from observations as listed) > 0)

    union all
    {{ churn_finding(
        'observations', 'dated on or after the decision', 'left out', 'observations.reference_date'
    ) }}
    from observations
    inner join run on observations.reference_date >= run.reference_date

    {% for input in ['observations', 'candidates', 'customers'] %}
        union all
        {{ churn_finding(input, 'no customer', 'left out', 'null') }}
        from {{ input }}
        where
            customer_id is null
            and (select count(all_rows.customer_id) from {{ input }} as all_rows) > 0
    {% endfor %}

    {% for input in ['products', 'customers', 'candidates'] %}
        {% set key = 'product_id' if input == 'products' else 'customer_id' %}
        union all
        {{ churn_finding(input, 'key repeated exactly', 'counted once', key) }}
        from (
            select {{ key }}
            from {{ input }}
            where {{ key }} is not null
            group by {{ key }}{{ ', valid_from' if input == 'customers' }}
            having count(*) > 1
        ) as repeated
    {% endfor %}

)

select * from findings
where row_count > 0
