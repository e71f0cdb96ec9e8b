{% macro churn_input_kind(location) %}
    {% set patterns = {
        'source': 'source:[^.]+\\.[^.]+',
        'csv': '(?i).+\\.(csv|tsv|txt)(\\.gz)?',
        'parquet': '(?i).+\\.parquet',
        'table': '[^./:"]+(\\.[^./:"]+){1,2}',
        'model': '[^./:]+',
    } %}
    {% for kind, pattern in patterns.items() if location is string and modules.re.fullmatch(pattern, location) %}
        {{ return(kind) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The dbt relation behind an input; none for a file or an absent input. #}
{% macro churn_input_relation(input) %}
    {% set location = churn_inputs().get(input) %}
    {% set kind = churn_input_kind(location) %}
    {% if kind == 'model' %}
        {# A name of ours would otherwise find our model and not theirs. #}
        {{ return(ref(project_name, location) if location.startswith('churn_') else ref(location)) }}
    {% elif kind == 'source' %}
        {{ return(source(*location[7:].split('.'))) }}
    {% elif kind == 'table' %}
        {% if execute and not target.database and location.count('.') > 1 %}
            {{ churn_fail('churn_inputs.' ~ input ~ ' names a catalog, which dbt would ignore on this warehouse: give schema.table.') }}
        {% endif %}
        {% set parts = ([target.database] + location.split('.'))[-3:] %}
        {{ return(api.Relation.create(database=parts[0] or none, schema=parts[1], identifier=parts[2])) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{#
    Returns what to select from (`sql`) and its columns' types, or none if there is nothing to read.
    It is read whole under --sample, which would otherwise cut opt-outs and turn buyers into churners.
#}
{% macro churn_input_source(input) %}
    {% set relation = churn_input_relation(input) %}
    {% set location = churn_inputs().get(input) %}
    {% if not execute or not churn_input_kind(location) %}
        {{ return(none) }}
    {% elif relation is none %}
        {{ return(churn_file_source(input, location)) }}
    {% endif %}

    {% set types = churn_column_types(relation) %}
    {% if not types and churn_is_running() %}
        {{ churn_fail('The ' ~ input ~ ' input, ' ~ location ~ ', is not a table or view in this warehouse: '
            ~ 'build it first, or correct churn_inputs.' ~ input ~ '.') }}
    {% endif %}
    {{ return({'sql': relation.render() if relation.render else relation, 'types': types} if types else none) }}
{% endmacro %}


{# Column names match whatever their case, spacing and punctuation. #}
{% macro churn_column_key(name) %}
    {{ return(modules.re.sub('[\\W_]+', '', name | string | lower) or name | string) }}
{% endmacro %}


{% macro churn_snake_case(name) %}
    {{ return(modules.re.sub('[\\s_]+', '_', name | string | trim | lower)) }}
{% endmacro %}
