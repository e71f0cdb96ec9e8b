{# A statement that makes other runs wait here until this transaction ends. #}
{% macro churn_lock(relation) -%}
    {{ return(adapter.dispatch('churn_lock', 'churn_bandit')(relation)) }}
{%- endmacro %}

{# DuckDB lets one process at a time open a file. #}
{% macro default__churn_lock(relation) -%}
    {{ return('') }}
{%- endmacro %}

{% macro postgres__churn_lock(relation) -%}
    {{ return('select pg_advisory_xact_lock(hashtext(' ~ churn_text(relation) ~ '));') }}
{%- endmacro %}
