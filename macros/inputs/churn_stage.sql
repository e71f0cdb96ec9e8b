{#
    Selects an input under our names and types, less erased customers, and first stops on any value
    that cannot be read. An absent optional column is null, and an absent input is an empty table, so
    the SQL downstream has one shape. Each feature comes out as feature__<name>.

    `as_given` is for consent, which must neither stop nor miss a row: it keeps the erased, leaves
    out features, and marks a row that `is_unreadable`.
#}
{% macro churn_stage(input, as_given=false) %}
    -- depends_on: {{ ref('churn_bandit', 'churn_files') }}
    {% if not execute %}
        {# Parsing needs only the lineage. #}
        {{ return('select * from ' ~ churn_input_relation(input)) }}
    {% endif %}
    {% set definition = churn_input_columns()[input] %}
    {% set features = churn_setting(definition.features) if definition.features and not as_given else [] %}
    {% set columns, source = churn_wanted_columns(input, features), churn_input_source(input) %}
    {% if source and definition.has_attributes and not as_given and not features %}
        {% set columns = churn_wanted_columns(input, churn_attributes(input, source, columns)) %}
    {% elif input == 'observations' %}
        {% set columns = churn_observation_columns(source, columns) %}
    {% endif %}
    {% set problems, conditions = [], ['false'] if flags.EMPTY or not source else [] %}

    select
    {% for column in columns %}
        {% set reads = [] %}
        {% for name in (churn_find_columns(input, column, source) if source else []) %}
            {% do reads.append(churn_read_as(column.kind, churn_name(name), source.types[name]) | trim) %}
            {% do problems.append(churn_unreadable(input, name, column.kind, reads[-1], source)) %}
        {% endfor %}
        {% if not reads %}
            cast(null as {{ churn_sql_type(column.kind) }})
        {% elif reads | length > 1 %}
            {# Of several markers of consent or deletion, the strictest counts. #}
            {{ 'greatest' if column.ours == 'is_deleted' else 'least' }}({{ reads | join(', ') }})
        {% else %}
            {% do conditions.append('not ' ~ churn_is_erased(reads[0], churn_log_with_history())) if column.ours == 'customer_id' and not as_given %}
            {{ 'not' if column.is_negated }} {{ churn_current_name(reads[0]) if column.ours == 'treatment' else reads[0] }}
        {% endif %} as {{ churn_name(column.ours) }}{{ ',' if not loop.last }}
    {% endfor %}
    {% set problem = 'case ' ~ problems | select | join('\n') ~ ' end' if problems | select | list else 'null' %}
    {% if as_given %}
        , {{ problem }} is not null as is_unreadable
    {% elif problem != 'null' %}
        {% do churn_stop_on_problem(
            '(select ' ~ problem ~ ' as problem from ' ~ source.sql ~ ' where ' ~ problem ~ ' is not null'
            ~ (' order by churn_line limit 1' if source.is_csv else '') ~ ') as checked'
        ) %}
    {% endif %}
    {% if source %}
        from {{ source.sql }}
    {% endif %}
    where {{ conditions | select | join(' and ') or 'true' }}
{% endmacro %}


{% macro churn_wanted_columns(input, features) %}
    {% set required = churn_input_columns()[input].required %}
    {% set kinds = dict(required, **churn_input_columns()[input].optional) %}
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
        {% set is_ignored = theirs is none and ours not in required %}
        {% if is_ignored and ours in ['is_contactable', 'is_deleted', 'valid_to'] %}
            {{ churn_fail('churn_columns.' ~ input ~ '.' ~ ours ~ ' is empty, but consent cannot be ignored: name your column.') }}
        {% endif %}
        {% do columns.append({
            'ours': ours,
            'theirs': theirs,
            'other_names': [] if is_ignored or (ours in renamed and ours in ['churned', 'currency']) else churn_other_names(input, ours),
            'kind': kind,
            'fix': 'name the right one in churn_columns.' ~ input ~ '.' ~ ours if ours in required or (ours in renamed and not is_ignored),
        }) %}
    {% endfor %}
    {% for feature in features %}
        {% do columns.append({
            'ours': churn_feature_column(feature),
            'theirs': feature,
            'other_names': [],
            'kind': 'feature',
            'fix': 'correct the list of features',
        }) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro churn_other_columns(input, source, columns) %}
    {% set taken = [] %}
    {% for column in columns %}
        {% do taken.extend(churn_find_columns(input, column, source)) %}
    {% endfor %}
    {{ return(source.types | reject('in', taken) | list) }}
{% endmacro %}


{# Dates, and the columns that close a version, are written later and would give the future away. #}
{% macro churn_attributes(input, source, columns) %}
    {% for column in columns if column.ours == 'valid_from' and not churn_find_columns(input, column, source) %}
        {{ return([]) }}
    {% endfor %}
    {% set attributes = [] %}
    {% set bookkeeping = 'dbt_|_|(is_)?(current|latest|active|deleted)(_flag|_row|_record)?$|.*_(to|until|at|date)$' %}
    {% for name in churn_other_columns(input, source, columns) %}
        {% if not modules.re.match('date|time', source.types[name] | lower) and not modules.re.match(bookkeeping, churn_snake_case(name)) %}
            {% do attributes.append(name) %}
        {% endif %}
    {% endfor %}
    {{ return(attributes) }}
{% endmacro %}


{% macro churn_find_columns(input, column, source) %}
    {% set matches = [] %}
    {% set others = [] %}
    {% for name in source.types %}
        {% do matches.append(name) if column.theirs is not none and churn_column_key(name) == churn_column_key(column.theirs) %}
        {% for other in column.other_names if churn_column_key(name) == churn_column_key(other) %}
            {% do others.append(name) %}
        {% endfor %}
    {% endfor %}
    {% if column.theirs in matches %}
        {% set matches = [column.theirs] %}
    {% elif matches | length > 1 %}
        {{ churn_fail('The ' ~ input ~ ' input has the columns ' ~ matches | join(' and ')
            ~ ': give the exact name in churn_columns.' ~ input ~ '.') }}
    {% elif not matches and column.fix %}
        {{ churn_fail('The ' ~ input ~ ' input has no column ' ~ column.theirs ~ ' (it has '
            ~ (source.types | list)[:30] | join(', ') ~ '): ' ~ column.fix
            ~ '.') }}
    {% endif %}
    {{ return((matches + others) | unique(case_sensitive=true) | list) }}
{% endmacro %}


{% macro churn_feature_column(name) %}
    {{ return(churn_short_name('feature__' ~ churn_snake_case(name))) }}
{% endmacro %}


{# The whole name of each feature that the user listed, by every column that it may become. #}
{% macro churn_listed_features() %}
    {% set listed = {} %}
    {% for name in churn_setting('feature_columns') + churn_setting('customer_attributes') %}
        {% set column = churn_feature_column(name) %}
        {% do listed.update(dict.fromkeys([column, churn_short_name('feature__customers_' ~ column[9:])], churn_snake_case(name))) %}
    {% endfor %}
    {{ return(listed) }}
{% endmacro %}


{% macro churn_feature_names(relation) %}
    {% set names = [] %}
    {% for name in churn_column_names(relation) if name.startswith('feature__') %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# Lists a relation's feature__ columns, each with a trailing comma. #}
{% macro churn_feature_columns(relation) -%}
    {% for name in churn_feature_names(relation) %}
        {{ churn_name(name) }},
    {%- endfor %}
{%- endmacro %}
