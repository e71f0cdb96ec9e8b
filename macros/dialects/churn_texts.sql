{# To sort by bytes, whatever the database's collation. #}
{% macro churn_bytewise(text) -%}
    {{ return(text ~ adapter.dispatch('churn_bytewise', 'churn_bandit')()) }}
{%- endmacro %}

{% macro default__churn_bytewise() %}{{ return(' collate ucs_basic') }}{% endmacro %}
{% macro duckdb__churn_bytewise() %}{{ return(' collate "C"') }}{% endmacro %}
{% macro postgres__churn_bytewise() %}{{ return(' collate "C"') }}{% endmacro %}
{% macro spark__churn_bytewise() %}{{ return('') }}{% endmacro %}


{# A group's texts as one. #}
{% macro churn_joined(text, separator, order_by) -%}
    {{ adapter.dispatch('churn_joined', 'churn_bandit')(text, churn_text(separator), 'order by ' ~ order_by) | trim }}
{%- endmacro %}

{% macro default__churn_joined(text, separator, order) -%}
    {{ dbt.listagg(text, separator, order) }}
{%- endmacro %}

{# dbt-spark's own macro ignores the order. #}
{% macro spark__churn_joined(text, separator, order) -%}
    listagg({{ text }}, {{ separator }}) within group ({{ order }})
{%- endmacro %}


{# In a select list, a row for each word. #}
{% macro churn_each_word(text) -%}
    {{ return(adapter.dispatch('churn_each_word', 'churn_bandit')(text)) }}
{%- endmacro %}

{% macro default__churn_each_word(text) %}{{ churn_unsupported() }}{% endmacro %}
{% macro duckdb__churn_each_word(text) %}unnest(string_to_array({{ text }}, ' ')){% endmacro %}
{% macro postgres__churn_each_word(text) %}unnest(string_to_array({{ text }}, ' ')){% endmacro %}
{% macro spark__churn_each_word(text) %}explode(split({{ text }}, ' ')){% endmacro %}


{# One random text for a whole statement, which no log of the SQL shows. #}
{% macro churn_secret() -%}
    (select cast({{ adapter.dispatch('churn_uuid', 'churn_bandit')() }} as {{ dbt.type_string() }}))
{%- endmacro %}

{% macro default__churn_uuid() %}{{ churn_unsupported() }}{% endmacro %}
{% macro duckdb__churn_uuid() %}uuid(){% endmacro %}
{% macro postgres__churn_uuid() %}gen_random_uuid(){% endmacro %}
{% macro spark__churn_uuid() %}uuid(){% endmacro %}
