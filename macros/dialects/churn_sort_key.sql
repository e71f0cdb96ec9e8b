{# 64 bits that stand for a pair of values: far quicker to sort than text. Null if the second is. #}
{% macro churn_sort_key(first, second) -%}
    {{ adapter.dispatch('churn_sort_key', 'churn_bandit')(first, second) }}
{%- endmacro %}

{% macro default__churn_sort_key(first, second) -%}
    case when {{ second }} is not null then hash({{ first }}, {{ second }}) end
{%- endmacro %}

{% macro postgres__churn_sort_key(first, second) -%}
    hashtextextended(cast({{ second }} as text), hashtextextended({{ first }}, 0))
{%- endmacro %}
