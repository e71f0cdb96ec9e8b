{# The most decision points whose features are computed at once. DuckDB runs out of memory on more. #}
{% macro churn_batch_count(points) %}
    {% set size = adapter.dispatch('churn_batch_size', 'churn_bandit')() %}
    {% set rows = run_query('select count(*) from ' ~ points).rows[0][0] if size and churn_is_running() else 0 %}
    {{ return(1 + (rows | int) // (size or 1)) }}
{% endmacro %}

{% macro default__churn_batch_size() %}
    {{ return(none) }}
{% endmacro %}

{% macro duckdb__churn_batch_size() %}
    {{ return(400000) }}
{% endmacro %}


{% macro churn_is_in_batch(batch, batches) -%}
    {{ return(adapter.dispatch('churn_batch_of', 'churn_bandit')(batches) ~ ' = ' ~ batch if batches > 1 else 'true') }}
{%- endmacro %}

{% macro default__churn_batch_of(batches) -%}
    mod({{ churn_hash('customer_id', 8) }}, {{ batches }})
{%- endmacro %}

{% macro duckdb__churn_batch_of(batches) -%}
    hash(customer_id) % 4096 * {{ batches }} // 4096
{%- endmacro %}
