{% macro churn_matches(text, pattern) -%}
    {{ adapter.dispatch('churn_matches', 'churn_bandit')(text, churn_text(pattern)) }}
{%- endmacro %}

{% macro default__churn_matches(text, pattern) -%}
    regexp_matches({{ text }}, {{ pattern }})
{%- endmacro %}

{% macro postgres__churn_matches(text, pattern) -%}
    ({{ text }} ~ {{ pattern }})
{%- endmacro %}
