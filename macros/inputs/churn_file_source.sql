{% macro churn_file_source(input, path, kinds) %}
    {% if target.type != 'duckdb' %}
        {{ churn_fail('The ' ~ input ~ ' input is a file, which only DuckDB reads: load it as a seed or a table.') }}
    {% elif not run_query('select file from glob(' ~ churn_text(path) ~ ')').rows %}
        {{ churn_fail('The ' ~ input ~ ' input, ' ~ path ~ ', is not a file: correct churn_inputs.' ~ input ~ '.') }}
    {% elif churn_input_kind(path) == 'parquet' %}
        {% set sql = 'read_parquet(' ~ churn_text(path) ~ ')' %}
        {{ return({'sql': sql, 'types': churn_described(sql)}) }}
    {% endif %}

    {% set given = churn_setting('csv_options').get(input, {}) %}
    {% set options = {
        'header': true,
        'sample_size': -1,
        'auto_type_candidates': ['DOUBLE', 'DATE', 'TIMESTAMP', 'VARCHAR'],
    } %}
    {% do options.update(given) %}
    {% set sniffed = run_query(
        'select to_json(Columns), DateFormat, TimestampFormat from sniff_csv(' ~ churn_csv_arguments(path, options) ~ ')'
    ).rows[0] %}

    {% set types, as_text, guessed = {}, {}, {} %}
    {% for column in fromjson(sniffed[0]) %}
        {% set kind = kinds.get(churn_column_key(column.name)) %}
        {% set format = {'DATE': sniffed[1], 'TIMESTAMP': sniffed[2]}.get(column.type) or '%Y' %}
        {% set is_dated = kind in ['timestamp', 'date'] and column.type in ['DATE', 'TIMESTAMP'] %}
        {% set is_told = 'dateformat' in given or 'timestampformat' in given %}
        {% if is_dated and not is_told and not format.startswith('%Y') %}
            {% do guessed.update({column.name: format}) %}
        {% elif kind and not (is_dated and is_told) and not (kind in ['number', 'money', 'feature'] and column.type == 'DOUBLE') %}
            {# Text keeps an id's leading zeros and a timestamp's zone. #}
            {% do as_text.update({column.name: 'VARCHAR'}) %}
        {% endif %}
        {% do types.update({column.name: as_text.get(column.name, column.type)}) %}
    {% endfor %}
    {% if as_text %}
        {% do options.update({'types': as_text}) %}
    {% endif %}

    {% set sql = 'read_csv(' ~ churn_csv_arguments(path, options) ~ ')' %}
    {% for name, format in guessed.items() %}
        {{ churn_refuse_ambiguous_dates(input, sql, name, format) }}
    {% endfor %}
    {{ return({'sql': sql, 'types': types, 'is_csv': true}) }}
{% endmacro %}


{# DuckDB picks an order for 03/04/2014 without saying so. Only a day above 12 proves it right. #}
{% macro churn_refuse_ambiguous_dates(input, sql, name, format) %}
    {% set column = churn_name(name) %}
    {% set found = run_query(
        'select max(day(' ~ column ~ ")), 'the value ' || strftime(min(" ~ column ~ '), ' ~ churn_text(format) ~ ') from ' ~ sql
    ).rows[0] %}
    {% if found[0] <= 12 or '%y' in format %}
        {{ churn_fail('In the ' ~ input ~ ' input, column ' ~ name ~ ' has ' ~ found[1]
            ~ ', which could be day-first or month-first: set churn_csv_options.' ~ input ~ '.'
            ~ ('timestampformat' if '%M' in format else 'dateformat') ~ ", for example to '" ~ format ~ "'.") }}
    {% endif %}
{% endmacro %}


{% macro churn_csv_arguments(path, options) %}
    {% set arguments = [churn_text(path)] %}
    {% for name, value in options.items() %}
        {% do arguments.append(churn_name(name) ~ ' = ' ~ churn_duckdb_literal(value)) %}
    {% endfor %}
    {{ return(arguments | join(', ')) }}
{% endmacro %}


{% macro churn_duckdb_literal(value) %}
    {% set items = [] %}
    {% if value is mapping %}
        {% for key, item in value.items() %}
            {% do items.append(churn_text(key) ~ ': ' ~ churn_duckdb_literal(item)) %}
        {% endfor %}
        {{ return('{' ~ items | join(', ') ~ '}') }}
    {% elif value is sequence and value is not string %}
        {% for item in value %}
            {% do items.append(churn_duckdb_literal(item)) %}
        {% endfor %}
        {{ return('[' ~ items | join(', ') ~ ']') }}
    {% endif %}
    {{ return(value | string if value is number else churn_text(value)) }}
{% endmacro %}


{% macro churn_described(sql) %}
    {% set types = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from ' ~ sql) %}
        {% do types.update({column.name: column.dtype}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}
