{# dbt's own table materialization, so the swap, hooks, grants and docs are the same for Python. #}
{% materialization table, adapter='churn_postgres', supported_languages=['sql', 'python'] %}
    {{ return(dbt.materialization_table_default()) }}
{% endmaterialization %}


{% macro churn_postgres__get_create_table_as_sql(temporary, relation, sql) %}
    {% if model.language == 'python' %}
        {% do adapter.create_table_from_python(relation, compiled_code) %}
        {{ return('analyze ' ~ relation) }}
    {% endif %}
    {{ return(dbt.default__get_create_table_as_sql(temporary, relation, sql)) }}
{% endmacro %}
