{# A statement that makes other runs wait here until this transaction ends. #}
{% macro churn_lock(name) -%}
    {{ return(adapter.dispatch('churn_lock', 'churn_bandit')(name)) }}
{%- endmacro %}

{# DuckDB lets one process at a time open a file. #}
{% macro default__churn_lock(name) -%}
    {{ return('') }}
{%- endmacro %}

{% macro postgres__churn_lock(name) -%}
    {{ return('select pg_advisory_xact_lock(hashtext(' ~ churn_text(name) ~ '));') }}
{%- endmacro %}
