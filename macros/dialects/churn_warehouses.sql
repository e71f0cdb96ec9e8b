{#
    Each macro in this folder has a `default__` that is standard SQL, or that stops with
    churn_unsupported, and a version for each warehouse that differs.
#}
{% macro churn_require_adapter() %}
    {% do adapter.dispatch('churn_require_adapter', 'churn_bandit')() %}
{% endmacro %}

{% macro default__churn_require_adapter() %}
    {{ churn_unsupported() }}
{% endmacro %}

{% macro duckdb__churn_require_adapter() %}
    {% if target.database | lower in ['main', 'temp', 'system'] %}
        {{ churn_fail('DuckDB reserves the name ' ~ target.database ~ ', so it would hide our tables: give the database file another name.') }}
    {% endif %}
{% endmacro %}

{% macro postgres__churn_require_adapter() %}
    {{ churn_require_own_adapter('postgres') }}
{% endmacro %}

{% macro spark__churn_require_adapter() %}
    {{ churn_require_own_adapter('spark') }}
{% endmacro %}


{# Warehouses built on one of ours, such as Redshift and Databricks, inherit its macros. #}
{% macro churn_require_own_adapter(type) %}
    {% if target.type == type %}
        {{ churn_fail('dbt-' ~ type ~ ' cannot run our Python models: in profiles.yml, change type: ' ~ type ~ ' to type: churn_' ~ type ~ '.') }}
    {% elif target.type != 'churn_' ~ type %}
        {{ churn_unsupported() }}
    {% endif %}
{% endmacro %}


{# Parsing goes on, so that the rest of a host project still runs. #}
{% macro churn_unsupported() %}
    {{ churn_fail('churn_bandit does not run on ' ~ target.type ~ ': use a profile of type duckdb, churn_postgres or churn_spark.') if execute }}
{% endmacro %}
