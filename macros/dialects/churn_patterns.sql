{% macro churn_matches(text, pattern) -%}
    {{ adapter.dispatch('churn_matches', 'churn_bandit')(text, churn_text(pattern)) }}
{%- endmacro %}

{% macro default__churn_matches(text, pattern) -%}
    ({{ text }} like_regex {{ pattern }})
{%- endmacro %}

{% macro duckdb__churn_matches(text, pattern) -%}
    regexp_matches({{ text }}, {{ pattern }})
{%- endmacro %}

{% macro postgres__churn_matches(text, pattern) -%}
    ({{ text }} ~ {{ pattern }})
{%- endmacro %}

{% macro spark__churn_matches(text, pattern) -%}
    regexp_like({{ text }}, {{ pattern }})
{%- endmacro %}


{# Every match. In the replacement, $1 is the first group. #}
{% macro churn_replace_matches(text, pattern, replacement) -%}
    {{ adapter.dispatch('churn_replace_matches', 'churn_bandit')(text, churn_text(pattern), replacement) }}
{%- endmacro %}

{% macro default__churn_replace_matches(text, pattern, replacement) -%}
    translate_regex({{ pattern }} in {{ text }} with {{ churn_text(replacement) }})
{%- endmacro %}

{% macro duckdb__churn_replace_matches(text, pattern, replacement) -%}
    {{ postgres__churn_replace_matches(text, pattern, replacement) }}
{%- endmacro %}

{% macro postgres__churn_replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ churn_text(replacement | replace('$', '\\')) }}, 'g')
{%- endmacro %}

{% macro spark__churn_replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ churn_text(replacement) }})
{%- endmacro %}
