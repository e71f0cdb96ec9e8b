{# The library loads each CSV input into a table, whose comment stamps the file and settings it is of. #}

{% macro churn_csv_inputs(among=none) %}
    {% set inputs = [] %}
    {% for input, location in churn_inputs().items() if input in (among or churn_input_columns()) and churn_input_kind(location) == 'csv' %}
        {% do inputs.append(input) %}
    {% endfor %}
    {{ return(inputs if execute and target.type == 'duckdb' else []) }}
{% endmacro %}


{% macro churn_file_table(input) %}
    {% set node = graph.nodes['model.churn_bandit.churn_files'] %}
    {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier='churn_file_' ~ input)) }}
{% endmacro %}


{# `for_deciding` leaves out features, so that none can hold up an opt-out. #}
{% macro churn_file_request(input, for_deciding=false) %}
    {% set definition = churn_input_columns()[input] %}
    {% set features = churn_setting(definition.features) if definition.features and not for_deciding else [] %}
    {% set kinds, required = {}, [] %}
    {% for column in churn_wanted_columns(input, features) %}
        {% do required.append(churn_column_key(column.theirs)) if column.fix %}
        {% for name in [column.theirs] + column.other_names if name is not none %}
            {% do kinds.setdefault(churn_column_key(name), column.kind) %}
        {% endfor %}
    {% endfor %}
    {{ return({
        'input': input,
        'path': churn_inputs()[input],
        'options': churn_setting('csv_options').get(input, {}),
        'kinds': kinds,
        'required': required,
        'attributes_need': churn_column_key(churn_setting('columns').get(input, {}).get('valid_from', 'valid_from'))
            if definition.has_attributes and not features and not for_deciding else none,
    }) }}
{% endmacro %}


{% macro churn_file_to_load(input, for_deciding=false, version=none) %}
    {% set source, table = churn_file_request(input, for_deciding), churn_file_table(input) %}
    {{ return({
        'source': source,
        'schema': table.without_identifier().render(),
        'table': table.render(),
        'stamp': local_md5(tojson(source) ~ (version or churn_file_version(source.path))),
    }) }}
{% endmacro %}


{# A changed opt-out can leave size and time alone, so the content counts too, where it is quick to read. #}
{% macro churn_file_version(path) %}
    {% set files = 'read_blob(' ~ churn_text(path) ~ ')' %}
    {% set size, saved = run_query(
        "select sum(size), string_agg(concat_ws(' ', filename, size, last_modified), ',' order by filename) from " ~ files
    ).rows[0] %}
    {{ return(saved ~ (run_query('select sum(hash(content)) from ' ~ files).rows[0][0] if (size or 0) < 50e6)) }}
{% endmacro %}


{% macro churn_files_to_load(inputs, for_deciding=false) %}
    {% set files = [] %}
    {% for input in inputs %}
        {% do files.append(churn_file_to_load(input, for_deciding)) %}
    {% endfor %}
    {{ return(tojson(files)) }}
{% endmacro %}


{% macro churn_is_file_loaded(input) %}
    {% set table, version = churn_file_table(input), churn_file_version(churn_inputs()[input]) %}
    {{ return(run_query(
        'select 1 from duckdb_tables() where lower(schema_name) = lower(' ~ churn_text(table.schema) ~ ') and table_name = '
        ~ churn_text(table.identifier) ~ ' and comment in (' ~ churn_text(churn_file_to_load(input, false, version).stamp) ~ ', '
        ~ churn_text(churn_file_to_load(input, 'churn_decide' in model.tags, version).stamp) ~ ')'
    ).rows | length > 0) }}
{% endmacro %}


{% macro churn_file_source(input, path) %}
    {% if target.type != 'duckdb' %}
        {{ churn_fail('The ' ~ input ~ ' input is a file, which only DuckDB reads: load it as a seed or a table.') }}
    {% elif not run_query('select file from glob(' ~ churn_text(path) ~ ')').rows %}
        {{ churn_fail('The ' ~ input ~ ' input, ' ~ path ~ ', is not a file: correct churn_inputs.' ~ input ~ '.') }}
    {% elif churn_input_kind(path) == 'parquet' %}
        {% set sql = 'read_parquet(' ~ churn_text(path) ~ ', union_by_name = true)' %}
        {% do churn_require_same_columns(input, path) %}
        {% set columns = run_query('describe from ' ~ sql).columns %}
        {{ return({'sql': sql, 'types': dict(zip(columns[0].values(), columns[1].values()))}) }}
    {% elif churn_is_file_loaded(input) %}
        {% set types = churn_column_types(churn_file_table(input)) %}
        {% do types.pop('churn_line') %}
        {{ return({'sql': churn_file_table(input).render(), 'types': types, 'is_csv': true}) }}
    {% elif churn_is_running() and not flags.EMPTY and model.config.materialized != 'churn_table_of_fresh_files' %}
        {{ churn_fail('The ' ~ input ~ ' input, ' ~ path ~ ', has not been read as it is now: add +churn_files to the selection.') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro churn_require_same_columns(input, path) %}
    {% set uneven = run_query(
        'with named as (from parquet_schema(' ~ churn_text(path) ~ ')) select min(name), min(file_name) from named '
        ~ 'group by lower(name) having count(distinct file_name) < (select count(distinct file_name) from named) order by 1'
    ).rows %}
    {% for name, file in uneven if churn_column_key(name) in churn_file_request(input).kinds %}
        {{ churn_fail('In the ' ~ input ~ ' input, ' ~ file ~ ' has the column ' ~ name ~ ' and other files lack it: give it the same name in every file.') }}
    {% endfor %}
{% endmacro %}


{% macro churn_drop_file_tables() %}
    {% for input in churn_input_columns() if target.type == 'duckdb' %}
        {% do run_query('drop table if exists ' ~ churn_file_table(input)) %}
    {% endfor %}
{% endmacro %}


{% macro churn_erase_from_files() %}
    {% for input in churn_csv_inputs() if churn_is_running() and not flags.EMPTY %}
        {% set table = churn_file_table(input) %}
        {% set theirs = churn_column_key(churn_setting('columns').get(input, {}).get('customer_id', 'customer_id')) %}
        {% for name, type in churn_column_types(table).items() if churn_column_key(name) == theirs %}
            {% do run_query('delete from ' ~ table ~ ' where '
                ~ churn_is_erased(churn_read_as('key', churn_name(name), type), churn_log_with_history())) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# A table that first loads any changed file of consent, offers or contacts, so that it can be built alone. #}
{% materialization churn_table_of_fresh_files, adapter='duckdb' %}
    {% set changed = [] %}
    {% for input in churn_csv_inputs(['customers', 'candidates', 'eligibility', 'treatments', 'contacts']) if not churn_is_file_loaded(input) %}
        {% do changed.append(input) %}
    {% endfor %}
    {% if not changed %}
        {{ return(dbt.materialization_table_duckdb()) }}
    {% endif %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {# dbt-duckdb calls these three in turn. #}
    {% call statement('load_files', language='python') %}
from churn_bandit.warehouse.files import load
def dbtObj(_): pass
def model(_, session): load(session, {{ tojson(churn_files_to_load(changed, for_deciding=true)) }})
def materialize(*_): pass
    {% endcall %}
    {{ churn_erase_from_files() }}

    {% set table, fresh_sql = this.incorporate(type='table'), render(model.raw_code) %}
    {% call statement('main') %}
        drop table if exists {{ table }};
        {{ create_table_as(false, table, fresh_sql) }}
    {% endcall %}
    {{ return(churn_commit_table(table)) }}
{% endmaterialization %}
