{#
    The features of the decision points of one purpose, from what came before their known_before.
    This selects one batch of customers, and the post-hook churn_add_later_batches the rest.
#}
{% macro churn_features_of(points_model, purpose, is_public=false, buckets=none) %}
    {% set points = churn_points_for(points_model, purpose) %}
    {% set prefix = '' if is_public else 'feature__' %}
    {% set buckets = buckets or churn_batches(points)[0] %}
    {% set events = ref('churn_bandit', 'churn_events') %}
    {% set contacts = ref('churn_bandit', 'churn_contacts').render() %}
    {% set subscriptions = ref('churn_bandit', 'churn_subscriptions') %}
    {% set window_features = churn_available(churn_window_features(), events) %}
    {% set aggregates = {
        'lifetime': churn_available(churn_lifetime_features(), events),
        'subscribed': churn_available(churn_subscription_features(), subscriptions),
        'contacted': churn_contact_features() if churn_has_input('contacts') else [],
    } %}
    {% set versioned = {
        'customers': ref('churn_bandit', 'churn_stg_customers'),
        'features': ref('churn_bandit', 'churn_stg_features'),
    } %}
    {% set names = ['customer_id', 'reference_date'] %}

    with periods as {{ churn_inlined() }} (

        select
            *,
            greatest(reference_date, known_before - interval '1 second') as decided_at,
            {{ churn_window_start('reference_date') }} as in_window,
            {{ churn_recent_start('reference_date') }} as recently
        from {{ points }}
        where bucket between {{ buckets }}

    ),

    known_events as {{ churn_inlined() }} (

        select periods.decision_id, periods.reference_date, periods.in_window, periods.recently, events.*
        from periods
        inner join (select * from {{ events }} where bucket between {{ buckets }}) as events
            on periods.customer_id = events.customer_id and periods.known_before > events.event_at

    ),

    {% for start in ['in_window', 'recently'] %}
        {{ start }} as (

            {{ churn_aggregate(window_features, 'known_events where event_date >= ' ~ start, by='decision_id') }}

        ),
    {% endfor %}

    lifetime as (

        {{ churn_aggregate(aggregates.lifetime, 'known_events') }}

    ),

    known_subscriptions as (

        select
            periods.decision_id,
            periods.reference_date,
            subscriptions.started_at,
            -- A free month or two does not make a customer worthless.
            case
                when subscriptions.monthly_price = 0 and subscriptions.started_at > periods.decided_at - interval '3 month'
                    then coalesce(subscriptions.price_before, 0)
                else subscriptions.monthly_price
            end as monthly_price,
            subscriptions.contract_end_date,
            {{ churn_is_in_force('subscriptions', 'periods.decided_at') }} as is_in_force,
            case when subscriptions.lapsed_at <= periods.decided_at then subscriptions.lapsed_at end as lapsed_at,
            case
                when subscriptions.notice_at < periods.known_before and subscriptions.notice_until > periods.decided_at
                    then subscriptions.notice_at
            end as notice_at
        from periods
        inner join (select * from {{ subscriptions.render() }} where {{ churn_bucket() }} between {{ buckets }}) as subscriptions
            on periods.customer_id = subscriptions.customer_id and periods.decided_at >= subscriptions.started_at

    ),

    subscribed as (

        {{ churn_aggregate(aggregates.subscribed, 'known_subscriptions') }}

    ),

    known_contacts as (

        select
            periods.decision_id,
            periods.reference_date,
            contacts.contact_date,
            contacts.treatment
        from periods
        left join (select * from {{ contacts }} where bucket between {{ buckets }}) as contacts
            on
                periods.customer_id = contacts.customer_id
                and periods.reference_date > contacts.contact_date
                and not contacts.is_control

    ),

    contacted as (

        {{ churn_aggregate(aggregates.contacted, 'known_contacts') }}

    )

    {%- for input, relation in versioned.items() %},

        {{ input }}_versions as (

            select
                *,
                lead(valid_from) over (partition by customer_id order by valid_from nulls first) as replaced_at
            from (
                select distinct * from {{ relation }}
                where {{ churn_bucket() }} between {{ buckets }} {{ 'and valid_from is not null' if input == 'features' }}
            ) as versions

        )
    {%- endfor %}

    select
        {{ '' if is_public else 'periods.decision_id,' }}
        {{ churn_money_columns(points_model, 'periods') }}
        periods.customer_id,
        periods.reference_date
        {%- for feature in window_features %}
            {%- set total = 'in_window.' ~ feature.name %}
            {%- do names.extend([feature.name, feature.name ~ '_trend']) %},
            coalesce({{ total }}, 0) as {{ prefix }}{{ feature.name }},
            {{ churn_ratio('coalesce(recently.' ~ feature.name ~ ', 0)', total) }} as {{ prefix }}{{ feature.name }}_trend
        {%- endfor %}
        {%- for part, features in aggregates.items() %}
            {%- for feature in features %}
                {%- do names.append(feature.name) %},
                {{ part }}.{{ feature.name }} as {{ prefix }}{{ feature.name }}
            {%- endfor %}
        {%- endfor %}
        {%- for input, relation in versioned.items() %}
            {%- for column in churn_column_names(relation) if column.startswith('feature__') %}
                {%- set name = churn_short_name('feature__' ~ (input ~ '_' if column[9:] in names else '') ~ column[9:])[9:] %}
                {%- do names.append(name) %},
                {{ input }}_versions.{{ churn_name(column) }} as {{ churn_name(prefix ~ name) }}
            {%- endfor %}
        {%- endfor %}
    from periods
    {% for part in ['in_window', 'recently'] + aggregates | list if aggregates.get(part, window_features) %}
        left join {{ part }} on periods.decision_id = {{ part }}.decision_id
    {% endfor %}
    {% for input in versioned if churn_has_input(input) %}
        {# An undated row may show today's state, so it counts only for attributes that the user named. #}
        left join {{ input }}_versions
            on
                periods.customer_id = {{ input }}_versions.customer_id
                and coalesce({{ input }}_versions.valid_from < periods.reference_date, {{ churn_setting('customer_attributes') != [] }})
                and coalesce({{ input }}_versions.replaced_at >= periods.reference_date, true)
    {% endfor %}
{% endmacro %}


{% macro churn_points_for(points_model, purpose) %}
    {{ return('(select * from ' ~ ref('churn_bandit', points_model) ~ " where purpose = '" ~ purpose ~ "') as points") }}
{% endmacro %}


{# Points that carry money pass it on, so that their customers are valued from one table. #}
{% macro churn_money_columns(points_model, points) -%}
    {% for column in churn_column_names(ref('churn_bandit', points_model)) if column in ['lifetime_value', 'window_revenue'] %}
        {{ points }}.{{ column }},
    {% endfor %}
{%- endmacro %}


{% macro churn_add_later_batches(points_model, purpose, is_public=false) %}
    {% set later = churn_batches(churn_points_for(points_model, purpose))[1:] if not churn_has_input('observations') %}
    {% set features = churn_features_of(points_model, purpose, is_public, invocation_id) if later %}
    {% for buckets in later or [] %}
        {% do run_query('insert into ' ~ this ~ ' ' ~ features | replace(invocation_id, buckets)) %}
    {% endfor %}
{% endmacro %}


{% macro churn_prepared_features(points_model, prepared_model, key) %}
    {% set prepared = ref('churn_bandit', prepared_model).render() %}
    select
        points.decision_id,
        {{ churn_money_columns(points_model, 'points') }}
        {{ churn_feature_columns(ref('churn_bandit', prepared_model)) }}
        points.customer_id,
        points.reference_date
    from {{ ref('churn_bandit', points_model).render() }} as points
    inner join {{ prepared }} as prepared on points.{{ key }} = prepared.{{ key }}
{% endmacro %}


{% macro churn_aggregate(features, relation, by='decision_id, reference_date') -%}
    select
        decision_id
        {%- for feature in features %},
            cast({{ feature.aggregate }} as {{ churn_double() }}) as {{ feature.name }}
        {%- endfor %}
    from {{ relation }}
    group by {{ by }}
{%- endmacro %}


{# The features whose column of this relation holds any value. #}
{% macro churn_available(features, relation) %}
    {% if flags.EMPTY or not churn_column_names(relation) %}
        {{ return(features) }}
    {% endif %}
    {% set checks = [] %}
    {% for column in features | map(attribute='needs') | unique %}
        {% do checks.append("(select '" ~ column ~ "' from " ~ relation ~ ' where ' ~ column ~ ' is not null limit 1)') %}
    {% endfor %}
    {% set filled = run_query(checks | join(' union all ')).columns[0].values() %}
    {{ return(features | selectattr('needs', 'in', filled) | list) }}
{% endmacro %}


{# Lists the columns of churn_features under the prefix by which Python knows a feature. #}
{% macro churn_prefixed_features(relation) -%}
    {% for name in churn_column_names(relation) if name not in ['customer_id', 'reference_date'] %}
        features.{{ churn_name(name) }} as {{ churn_name('feature__' ~ name) }},
    {%- endfor %}
{%- endmacro %}
