{# One of Postgres's names for a type, as the warehouse spells it. #}
{% macro churn_type(name) -%}
    {{ return(adapter.dispatch('churn_type', 'churn_bandit')(name)) }}
{%- endmacro %}

{% macro default__churn_type(name) -%}
    {{ return(dbt.type_string() if name == 'text' else name) }}
{%- endmacro %}

{# Our sessions are in UTC, where a moment and its local time are one. #}
{% macro spark__churn_type(name) -%}
    {{ return({'text': 'string', 'double precision': 'double', 'timestamp with time zone': 'timestamp'}.get(name, name)) }}
{%- endmacro %}


{# dbt.type_float has only four bytes on DuckDB and Spark. #}
{% macro churn_double() -%}
    {{ return(churn_type('double precision')) }}
{%- endmacro %}
