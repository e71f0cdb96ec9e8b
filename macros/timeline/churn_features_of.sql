{#
    Features for each row of a relation of customer_id, reference_date and known_before, the
    moment from which events are unseen.
#}
{% macro churn_features_of(moments, prefix='') %}
    {% set events = ref('churn_bandit', 'churn_events') %}
    {% set contacts = ref('churn_bandit', 'churn_contacts') %}
    {% set filled = churn_filled_columns(events, churn_window_features() + churn_lifetime_features()) %}
    {% set window_features = churn_window_features() | selectattr('needs', 'in', filled) | list %}
    {% set lifetime_features = churn_lifetime_features() | selectattr('needs', 'in', filled) | list %}
    {% set contact_features = churn_contact_features() if churn_has_input('contacts') else [] %}

    with known_events as not materialized (

        select
            moments.reference_date,
            events.*
        from {{ moments }} as moments
        inner join {{ events }} as events
            on
                moments.customer_id = events.customer_id
                and moments.known_before > events.event_at

    ),

    in_window as (

        {{ churn_aggregate(window_features, 'known_events') }}
        where event_at >= {{ churn_window_start('reference_date') }}
        group by customer_id, reference_date

    ),

    recently as (

        {{ churn_aggregate(window_features, 'known_events') }}
        where event_at >= {{ churn_recent_start('reference_date') }}
        group by customer_id, reference_date

    ),

    lifetime as (

        {{ churn_aggregate(lifetime_features, 'known_events') }}
        group by customer_id, reference_date

    ),

    known_contacts as (

        select
            moments.customer_id,
            moments.reference_date,
            contacts.contact_date,
            contacts.treatment
        from {{ moments }} as moments
        left join {{ contacts }} as contacts
            on
                moments.customer_id = contacts.customer_id
                and moments.reference_date > contacts.contact_date
                and not contacts.is_control

    ),

    contacted as (

        {{ churn_aggregate(contact_features, 'known_contacts') }}
        group by customer_id, reference_date

    )

    select
        moments.customer_id,
        moments.reference_date
        {%- for feature in window_features %},
            coalesce(in_window.{{ feature.name }}, 0) as {{ prefix }}{{ feature.name }},
            {{ churn_ratio('coalesce(recently.' ~ feature.name ~ ', 0)', 'in_window.' ~ feature.name) }} as {{ prefix }}{{ feature.name }}_trend
        {%- endfor %}
        {%- for feature in lifetime_features %},
            lifetime.{{ feature.name }} as {{ prefix }}{{ feature.name }}
        {%- endfor %}
        {%- for feature in contact_features %},
            contacted.{{ feature.name }} as {{ prefix }}{{ feature.name }}
        {%- endfor %}
    from {{ moments }} as moments
    {% for part in ['in_window', 'recently', 'lifetime', 'contacted'] %}
        left join {{ part }}
            on moments.customer_id = {{ part }}.customer_id and moments.reference_date = {{ part }}.reference_date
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
{%- endmacro %}


{# Which of the columns that these features need hold any value. #}
{% macro churn_filled_columns(relation, features) %}
    {% set needed = features | map(attribute='needs') | unique | list %}
    {% if not execute or load_relation(relation) is none %}
        {{ return(needed) }}
    {% endif %}
    {% set counts = run_query('select count(' ~ needed | join('), count(') ~ ') from ' ~ relation).rows[0] %}
    {% set filled = [] %}
    {% for name in needed %}
        {% do filled.append(name if counts[loop.index0]) %}
    {% endfor %}
    {{ return(filled | select | list) }}
{% endmacro %}


{# Lists the columns of churn_features under the prefix by which Python knows a feature. #}
{% macro churn_prefixed_features(relation) -%}
    {% for name in churn_column_names(relation) if name not in ['customer_id', 'reference_date'] %}
        features.{{ churn_name(name) }} as {{ churn_name('feature__' ~ name) }},
    {%- endfor %}
{%- endmacro %}
