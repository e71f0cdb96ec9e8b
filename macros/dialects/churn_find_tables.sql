{# The database, schema and name of each readable table, not view, with one of these names and this column. #}
{% macro churn_find_tables(names, having_column) %}
    {% set listed = [] %}
    {% for name in names %}
        {% do listed.append(churn_text(name | lower)) %}
    {% endfor %}
    {{ return(run_query(adapter.dispatch('churn_find_tables', 'churn_bandit')(listed | join(', '), churn_text(having_column))).rows) }}
{% endmacro %}

{% macro default__churn_find_tables(names, column) %}
    select database_name, schema_name, table_name
    from duckdb_tables()
    where lower(table_name) in ({{ names }}) and contains(sql, {{ column }})
{% endmacro %}

{% macro postgres__churn_find_tables(names, column) %}
    select current_database(), nspname, relname
    from pg_class
    inner join pg_namespace on relnamespace = pg_namespace.oid
    inner join pg_attribute on attrelid = pg_class.oid
    where
        lower(relname) in ({{ names }})
        and attname = {{ column }}
        and relkind in ('r', 'p')
        and has_schema_privilege(relnamespace, 'usage')
        and has_table_privilege(pg_class.oid, 'select')
{% endmacro %}


{# Postgres wants the right to create a schema even for `create schema if not exists`. #}
{% macro churn_schema_exists(relation) %}
    {{ return(relation.schema | lower in list_schemas(relation.database).columns[0].values() | map('lower')) }}
{% endmacro %}
