{# The database, schema and name of each readable table, not view, with one of these names and this column. #}
{% macro churn_find_tables(names, having_column) %}
    {{ return(adapter.dispatch('churn_find_tables', 'churn_bandit')(names | map('lower') | list, having_column)) }}
{% endmacro %}

{% macro default__churn_find_tables(names, column) %}
    {{ churn_unsupported() }}
{% endmacro %}

{% macro duckdb__churn_find_tables(names, column) %}
    {{ return(run_query(
        'select database_name, schema_name, table_name from duckdb_tables() where lower(table_name) in '
        ~ churn_texts(names) ~ ' and contains(sql, ' ~ churn_text(column) ~ ')'
    ).rows) }}
{% endmacro %}

{% macro postgres__churn_find_tables(names, column) %}
    {% set query %}
        select current_database(), nspname, relname
        from pg_class
        inner join pg_namespace on relnamespace = pg_namespace.oid
        inner join pg_attribute on attrelid = pg_class.oid
        where
            lower(relname) in {{ churn_texts(names) }}
            and attname = {{ churn_text(column) }}
            and relkind in ('r', 'p')
            and has_schema_privilege(relnamespace, 'usage')
            and has_table_privilege(pg_class.oid, 'select')
    {% endset %}
    {{ return(run_query(query).rows) }}
{% endmacro %}

{% macro churn_spark__churn_find_tables(names, column) %}
    {{ return(adapter.find_tables(names, column)) }}
{% endmacro %}


{# Postgres wants the right to create a schema even for `create schema if not exists`. #}
{% macro churn_schema_exists(relation) %}
    {{ return(relation.schema | lower in list_schemas(relation.database).columns[0].values() | map('lower')) }}
{% endmacro %}
