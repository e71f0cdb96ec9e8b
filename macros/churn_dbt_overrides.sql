{# These replace macros of dbt's, for this package's models only. #}

{# dbt clone has no SQL for a Python model, and would make a view of "None". #}
{% macro get_create_view_as_sql(relation, sql) %}
    {{ return(dbt.get_create_view_as_sql(relation, sql or compiled_code)) }}
{% endmacro %}


{# The one macro that runs before dbt refuses a Python model without saying what to change. #}
{% macro py_script_comment() %}
    {% if churn_is_running() %}
        {% do churn_require_adapter() %}
        {% do churn_check_materialization(model) %}
    {% endif %}
{% endmacro %}
