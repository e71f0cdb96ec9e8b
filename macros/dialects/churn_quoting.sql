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

{% macro spark__churn_text(value) -%}
    {# Spark would put a setting in the place of ${name}, even inside a string. #}
    {{ return("'" ~ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '$\\u007b') ~ "'") }}
{%- endmacro %}


{% macro churn_texts(values) -%}
    ({% for value in values %}{{ churn_text(value) }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}


{# A user's text as a SQL name. Only some versions of dbt's own quoting escape a quote mark. #}
{% macro churn_name(value) -%}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ value | string | replace(mark, mark * 2) ~ mark) }}
{%- endmacro %}


{# A name that the warehouse keeps whole. Postgres would silently cut it at 63 bytes. #}
{% macro churn_short_name(name) -%}
    {{ return(adapter.dispatch('churn_short_name', 'churn_bandit')(name)) }}
{%- endmacro %}

{% macro default__churn_short_name(name) -%}
    {{ return(name) }}
{%- endmacro %}

{% macro postgres__churn_short_name(name) -%}
    {% set bytes = name.encode() %}
    {{ return(name if bytes | length <= 63 else bytes[:56].decode(errors='ignore') ~ '_' ~ local_md5(name)[:6]) }}
{%- endmacro %}
