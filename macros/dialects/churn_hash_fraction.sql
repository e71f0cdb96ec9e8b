{# A number in [0, 1) that depends on the text alone, and is the same in every warehouse. #}
{% macro churn_hash_fraction(text) -%}
    ({{ adapter.dispatch('churn_hex_to_integer', 'churn_bandit')('substr(md5(' ~ text ~ '), 1, 8)') }} / cast(4294967296 as double precision))
{%- endmacro %}

{% macro default__churn_hex_to_integer(hex) -%}
    cast('0x' || {{ hex }} as bigint)
{%- endmacro %}

{% macro postgres__churn_hex_to_integer(hex) -%}
    cast(cast('x' || {{ hex }} as bit(32)) as bigint)
{%- endmacro %}
