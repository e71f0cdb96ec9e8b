{# A user's text as a SQL string. #}
{% macro churn_text(value) -%}
    {{ return(adapter.dispatch('churn_text', 'churn_bandit')(value | string)) }}
{%- endmacro %}

{% macro default__churn_text(value) -%}
    {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{%- endmacro %}

{# An escape string reads the same whatever standard_conforming_strings is. #}
{% macro postgres__churn_text(value) -%}
    {{ return("e'" ~ value | replace('\\', '\\\\') | replace("'", "''") ~ "'") }}
{%- endmacro %}


{# A user's text as a SQL name. dbt's own quoting does not escape a quote mark. #}
{% macro churn_name(value) -%}
    {{ return(adapter.quote(value | string | replace('"', '""'))) }}
{%- endmacro %}
