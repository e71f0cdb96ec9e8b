{% for name in [
    'events', 'subscriptions', 'products', 'contacts', 'observations', 'customers', 'features', 'candidates'
] %}
    {{ 'with' if loop.first }} {{ name }} as not materialized (

        select * from {{ ref('churn_bandit', 'churn_stg_' ~ name) }}

    ),
{% endfor %}

usable_events as not materialized (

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
    {{ churn_finding('subscriptions', 'row repeated exactly', 'counted once', 'customer_id') }}
    from (
        select customer_id
        from subscriptions
        group by
            customer_id, started_at, ended_at, end_reason,
            monthly_price, notice_at, contract_ends_at
        having count(*) > 1
    ) as repeated

    union all
    {{ churn_finding(
        'subscriptions', 'nothing has started or ended lately',
        'later windows are not learnt from', 'known_until - 1'
    ) }}
    from run
    where reference_date - known_until > 31 and exists (select 1 from subscriptions)

    union all
    {{ churn_finding('contacts', 'no treatment', 'left out', 'customer_id') }}
    from contacts
    where treatment is null

    {% for issue, handling in [
        ('two treatments on one day', 'neither treated nor a control that day'),
        ('customer was not active', 'not learnt from: win-back is out of scope'),
        ('too early for a full window of features', 'not learnt from'),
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
    where treatment is null or retained is null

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
