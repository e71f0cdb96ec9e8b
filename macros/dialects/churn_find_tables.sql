{# The database and schema of each readable table, not view, with this name and column. #}
{% macro churn_find_tables(name, having_column) %}
    {{ return(run_query(adapter.dispatch('churn_find_tables', 'churn_bandit')(churn_text(name), churn_text(having_column))).rows) }}
{% endmacro %}

{% macro default__churn_find_tables(name, column) %}
    select database_name, schema_name
    from duckdb_tables()
    where lower(table_name) = lower({{ name }}) and contains(sql, {{ column }})
{% endmacro %}

{% macro postgres__churn_find_tables(name, column) %}
    select current_database(), nspname
    from pg_class
    inner join pg_namespace on relnamespace = pg_namespace.oid
    inner join pg_attribute on attrelid = pg_class.oid
    where
        relname = {{ name }}
        and attname = {{ column }}
        and relkind in ('r', 'p')
        and has_schema_privilege(relnamespace, 'usage')
        and has_table_privilege(pg_class.oid, 'select')
{% endmacro %}


{# Postgres wants the right to create a schema even for `create schema if not exists`. #}
{% macro churn_schema_exists(relation) %}
    {{ return(relation.schema | lower in list_schemas(relation.database).columns[0].values() | map('lower')) }}
{% endmacro %}
