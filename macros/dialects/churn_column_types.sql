{# A relation's column types by name; empty while parsing, or if it does not exist. #}
{% macro churn_column_types(relation) %}
    {{ return(adapter.dispatch('churn_column_types', 'churn_bandit')(relation) if execute else {}) }}
{% endmacro %}

{% macro default__churn_column_types(relation) %}
    {% set columns = adapter.get_columns_in_relation(relation) %}
    {{ return(dict(zip(columns | map(attribute='name'), columns | map(attribute='dtype')))) }}
{% endmacro %}

{# Asked about a table that does not exist, dbt-duckdb's own macro silently rolls back the open transaction. #}
{% macro duckdb__churn_column_types(relation) %}
    {% set exists = run_query(
        'select 1 from system.information_schema.tables where lower(table_name) = lower(' ~ churn_text(relation.identifier)
        ~ ') and lower(table_schema) = lower(' ~ churn_text(relation.schema)
        ~ ') and lower(table_catalog) = lower(' ~ churn_text(relation.database) ~ ')'
    ).rows %}
    {% set columns = run_query('describe ' ~ relation.render()).columns if exists %}
    {{ return(dict(zip(columns[0].values(), columns[1].values())) if exists else {}) }}
{% endmacro %}

{# dbt asks information_schema, which leaves out materialized views. #}
{% macro postgres__churn_column_types(relation) %}
    {% set columns = run_query(
        'select attname, format_type(atttypid, atttypmod) from pg_attribute where attnum > 0 and not attisdropped '
        ~ 'and attrelid = to_regclass(' ~ churn_text(relation.render() if relation.render else relation) ~ ') order by attnum'
    ).columns %}
    {{ return(dict(zip(columns[0].values(), columns[1].values()))) }}
{% endmacro %}

{% macro churn_spark__churn_column_types(relation) %}
    {{ return(adapter.column_types(relation.render() if relation.render else relation)) }}
{% endmacro %}


{% macro churn_column_names(relation) %}
    {{ return(churn_column_types(relation) | list) }}
{% endmacro %}
