{#
    Selects an input under our names and types. `required` and `optional` map a column to its kind.
    An absent optional column is null, and an absent input is an empty table, so the SQL downstream
    has one shape. Each of `features` comes out as feature__<name>. With none listed, an input that
    `has_attributes` and a valid_from gives all its other columns.
#}
{% macro churn_stage(input, required, optional={}, features=[], has_attributes=false) %}
    -- depends_on: {{ ref('churn_bandit', 'churn_settings') }}
    {% set columns = churn_wanted_columns(input, required, optional, features) %}
    {% set kinds = {} %}
    {% for column in columns %}
        {% do kinds.setdefault(churn_column_key(column.theirs), column.kind) %}
    {% endfor %}
    {% set source = churn_input_source(input, kinds) %}
    {% if source and has_attributes and not features %}
        {% set columns = churn_wanted_columns(input, required, optional, churn_attributes(input, source, columns)) %}
    {% endif %}
    {% set problems, present = [], [] %}

    select
    {% for column in columns %}
        {% set name = churn_find_column(input, column, source) if source else none %}
        {% if name is none %}
            cast(null as {{ churn_sql_type(column.kind) }})
        {% else %}
            {% set read = churn_read_as(column.kind, churn_name(name), source.types[name]) | trim %}
            {% do problems.append(churn_unreadable(input, name, column.kind, read, source)) %}
            {% do present.append(churn_trimmed(churn_name(name)) ~ ' is not null') %}
            {{ read }}
        {% endif %} as {{ churn_name(column.ours) }},
    {% endfor %}
    {% if problems | select | list %}
        case {{ problems | select | join('\n') }} end as problem
    {% else %}
        cast(null as text) as problem
    {% endif %}
    {% if source %}
        from {{ source.sql }}
        {% if source.is_csv %} where {{ present | join(' or ') }} {% endif %}
    {% else %}
        where false
    {% endif %}
{% endmacro %}


{% macro churn_wanted_columns(input, required, optional, features) %}
    {% set kinds = dict(required, **optional) %}
    {% set renamed = churn_setting('columns').get(input, {}) %}
    {% for ours in renamed if ours not in kinds %}
        {{ churn_fail('churn_columns.' ~ input ~ '.' ~ ours ~ ' is not a column of ours: write our name first and '
            ~ 'yours second, choosing from ' ~ kinds | join(', ') ~ '.') }}
    {% endfor %}

    {% if features | length > churn_limits().features %}
        {{ churn_fail('The ' ~ input ~ ' input has ' ~ features | length ~ ' features and the limit is '
            ~ churn_limits().features ~ ': list fewer.') }}
    {% endif %}

    {% set columns = [] %}
    {% for ours, kind in kinds.items() %}
        {% set theirs = renamed.get(ours, ours) %}
        {% do columns.append({
            'ours': ours,
            'theirs': theirs,
            'kind': kind,
            'fix': 'name the right one in churn_columns.' ~ input ~ '.' ~ ours if ours in required or ours in renamed,
        }) %}
        {% for feature in features
            if ours in ['retained', 'treatment'] and churn_column_key(feature) == churn_column_key(theirs) %}
            {{ churn_fail(feature ~ ' is the ' ~ ours ~ ' column, so it cannot be a feature: remove it from the list.') }}
        {% endfor %}
    {% endfor %}
    {% for feature in features %}
        {% do columns.append({
            'ours': 'feature__' ~ churn_column_key(feature),
            'theirs': feature,
            'kind': 'feature',
            'fix': 'correct the list of features',
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Dates, and the columns that close a version, are written later and would give the future away. #}
{% macro churn_attributes(input, source, columns) %}
    {% set taken, attributes = [], [] %}
    {% for column in columns %}
        {% set name = churn_find_column(input, column, source) %}
        {% if name is none and column.ours == 'valid_from' %}
            {{ return([]) }}
        {% endif %}
        {% do taken.append(name) %}
    {% endfor %}
    {% set bookkeeping = 'dbt_|_|(is_)?(current|latest|active|deleted)(_flag|_row|_record)?$|.*_(to|until|at|date)$' %}
    {% for name, type in source.types.items() if name not in taken %}
        {% if not modules.re.match('date|time', type | lower) and not modules.re.match(bookkeeping, churn_column_key(name)) %}
            {% do attributes.append(name) %}
        {% endif %}
    {% endfor %}
    {{ return(attributes) }}
{% endmacro %}


{% macro churn_find_column(input, column, source) %}
    {% set matches = [] %}
    {% for name in source.types if churn_column_key(name) == churn_column_key(column.theirs) %}
        {% do matches.append(name) %}
    {% endfor %}
    {% if column.theirs in matches %}
        {{ return(column.theirs) }}
    {% elif matches | length > 1 %}
        {{ churn_fail('The ' ~ input ~ ' input has the columns ' ~ matches | join(' and ')
            ~ ': give the exact name in churn_columns.' ~ input ~ '.') }}
    {% elif not matches and column.fix %}
        {{ churn_fail('The ' ~ input ~ ' input has no column ' ~ column.theirs ~ ' (it has '
            ~ (source.types | list)[:30] | join(', ') ~ '): ' ~ column.fix
            ~ (', or set churn_csv_options.' ~ input ~ '.skip or delim if that is not the header' if source.is_csv else '') ~ '.') }}
    {% endif %}
    {{ return(matches[0] if matches else none) }}
{% endmacro %}


{# Names of treatments and event types match whatever their case and spacing. #}
{% macro churn_name_key(text) -%}
    lower(regexp_replace({{ text }}, '\s+', ' ', 'g'))
{%- endmacro %}


{# Lists a relation's feature__ columns, each with a trailing comma. #}
{% macro churn_feature_columns(relation) -%}
    {% for name in churn_column_names(relation) if name.startswith('feature__') %}
        {{ churn_name(name) }},
    {%- endfor %}
{%- endmacro %}
