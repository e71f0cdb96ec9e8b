{#
    Features for each row of a relation of customer_id, reference_date and known_before, the
    moment from which events are unseen. `among` spares the events of other customers a join.
#}
{% macro churn_features_of(moments, prefix='', among='true') %}
    {% set events = ref('churn_bandit', 'churn_events') %}
    {% set history = ref('churn_bandit', 'churn_event_history').render() %}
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
        'features': ref('churn_bandit', 'churn_own_features'),
    } %}
    {% set names = ['customer_id', 'reference_date'] %}

    with periods as (

        select
            customer_id,
            reference_date,
            known_before,
            greatest(reference_date, known_before - interval '1 second') as decided_at,
            {{ churn_window_start('reference_date') }} as in_window,
            {{ churn_recent_start('reference_date') }} as recently
        from {{ moments }}

    ),

    known_events as not materialized (

        select
            periods.reference_date,
            periods.in_window,
            periods.recently,
            history.*
        from periods
        inner join (select * from {{ history }} where {{ among }}) as history
            on periods.customer_id = history.customer_id and periods.known_before > history.event_at

    ),

    windowed as (

        select
            customer_id,
            reference_date
            {%- for feature in window_features %}
                {%- for start in ['in_window', 'recently'] %},
                    {% if feature.sum -%}
                        sum(case when event_date >= {{ start }} then {{ feature.name }} end)
                    {%- else -%}
                        count(case when event_date >= {{ start }} and {{ feature.name }} < {{ start }} then 1 end)
                    {%- endif %} as {{ feature.name }}_{{ start }}
                {%- endfor %}
            {%- endfor %}
        from known_events
        where event_date >= in_window
        group by customer_id, reference_date

    ),

    lifetime as (

        {{ churn_aggregate(aggregates.lifetime, 'known_events') }}

    ),

    known_subscriptions as (

        select
            periods.customer_id,
            periods.reference_date,
            subscriptions.started_at,
            subscriptions.monthly_price,
            subscriptions.contract_end_date,
            {{ churn_is_in_force('subscriptions', 'periods.decided_at') }} as is_in_force,
            case when subscriptions.lapsed_at <= periods.decided_at then subscriptions.lapsed_at end as lapsed_at,
            case when subscriptions.notice_at < periods.known_before then subscriptions.notice_at end as notice_at
        from periods
        inner join {{ subscriptions.render() }} as subscriptions
            on periods.customer_id = subscriptions.customer_id and periods.decided_at >= subscriptions.started_at

    ),

    subscribed as (

        {{ churn_aggregate(aggregates.subscribed, 'known_subscriptions') }}

    ),

    known_contacts as (

        select
            periods.customer_id,
            periods.reference_date,
            contacts.contact_date,
            contacts.treatment
        from periods
        left join {{ contacts }} as contacts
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
            from (select distinct * from {{ relation }}) as versions

        )
    {%- endfor %}

    select
        periods.customer_id,
        periods.reference_date
        {%- for feature in window_features %}
            {%- set total = 'windowed.' ~ feature.name ~ '_in_window' %}
            {%- do names.extend([feature.name, feature.name ~ '_trend']) %},
            cast(coalesce({{ total }}, 0) as double precision) as {{ prefix }}{{ feature.name }},
            {{ churn_ratio('coalesce(windowed.' ~ feature.name ~ '_recently, 0)', total) }} as {{ prefix }}{{ feature.name }}_trend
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
    {% for part in ['windowed'] + aggregates | list if aggregates.get(part, window_features) %}
        left join {{ part }}
            on periods.customer_id = {{ part }}.customer_id and periods.reference_date = {{ part }}.reference_date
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


{% macro churn_aggregate(features, relation) -%}
    select
        customer_id,
        reference_date
        {%- for feature in features %},
            cast({{ feature.aggregate }} as double precision) as {{ feature.name }}
        {%- endfor %}
    from {{ relation }}
    group by customer_id, reference_date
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
