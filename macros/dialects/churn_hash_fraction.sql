{# A number in [0, 1) that depends on the text alone, and is the same in every warehouse. #}
{% macro churn_hash_fraction(text) -%}
    ({{ churn_hash(text, 8) }} / cast(4294967296 as {{ churn_double() }}))
{%- endmacro %}


{# The id of a decision point. Its purpose is snapshot or campaign. #}
{% macro churn_decision_id(purpose, customer_id, date) -%}
    {{ churn_hash("'" ~ purpose ~ "' || coalesce(" ~ churn_days_between(churn_never(), date) ~ ", 0) || ' ' || " ~ customer_id, 15) }}
{%- endmacro %}


{% macro churn_hash(text, digits) -%}
    {{ adapter.dispatch('churn_hex_to_integer', 'churn_bandit')('substr(md5(' ~ text ~ '), 1, ' ~ digits ~ ')', digits) }}
{%- endmacro %}

{% macro default__churn_hex_to_integer(hex, digits) -%}
    {{ churn_unsupported() }}
{%- endmacro %}

{% macro duckdb__churn_hex_to_integer(hex, digits) -%}
    cast('0x' || {{ hex }} as bigint)
{%- endmacro %}

{% macro postgres__churn_hex_to_integer(hex, digits) -%}
    cast(cast('x' || {{ hex }} as bit({{ 4 * digits }})) as bigint)
{%- endmacro %}

{% macro spark__churn_hex_to_integer(hex, digits) -%}
    cast(conv({{ hex }}, 16, 10) as bigint)
{%- endmacro %}
