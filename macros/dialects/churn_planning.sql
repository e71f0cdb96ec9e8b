{# Gives the planner a new table's statistics before the next model joins it. #}
{% macro churn_analyze(relation) -%}
    {{ return(adapter.dispatch('churn_analyze', 'churn_bandit')(relation)) }}
{%- endmacro %}

{% macro default__churn_analyze(relation) -%}
    {{ return('') }}
{%- endmacro %}

{% macro postgres__churn_analyze(relation) -%}
    {{ return('analyze ' ~ relation if churn_is_running() else '') }}
{%- endmacro %}


{# Before a large CTE that is read more than once, which is quicker than storing it. #}
{% macro churn_inlined() -%}
    {{ return(adapter.dispatch('churn_inlined', 'churn_bandit')()) }}
{%- endmacro %}

{% macro default__churn_inlined() %}{{ return('') }}{% endmacro %}
{% macro duckdb__churn_inlined() %}{{ return('not materialized') }}{% endmacro %}
{% macro postgres__churn_inlined() %}{{ return('not materialized') }}{% endmacro %}
