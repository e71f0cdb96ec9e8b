{#
    DuckDB computes features in batches of customers, or it would run out of memory. The largest
    tables are stored in order of `bucket`, so that a batch reads only its own part of them.
#}
{% macro churn_bucket(customer_id='customer_id') -%}
    {{ adapter.dispatch('churn_bucket', 'churn_bandit')(customer_id) }}
{%- endmacro %}

{% macro default__churn_bucket(customer_id) %}0{% endmacro %}
{% macro duckdb__churn_bucket(customer_id) %}cast(hash({{ customer_id }}) % 4096 as smallint){% endmacro %}


{% macro churn_in_bucket_order() -%}
    {{ 'order by bucket' if adapter.dispatch('churn_batch_size', 'churn_bandit')() }}
{%- endmacro %}


{# The first and last bucket of each batch. #}
{% macro churn_batches(points) %}
    {% set size = adapter.dispatch('churn_batch_size', 'churn_bandit')() %}
    {% set rows = run_query('select count(*) from ' ~ points).rows[0][0] if size and churn_is_running() else 0 %}
    {% set count, batches = [1 + (rows | int) // (size or 1), 4096] | min, [] %}
    {% for batch in range(count) %}
        {% do batches.append((4096 * batch // count) ~ ' and ' ~ (4096 * (batch + 1) // count - 1)) %}
    {% endfor %}
    {{ return(batches) }}
{% endmacro %}

{% macro default__churn_batch_size() %}
    {{ return(none) }}
{% endmacro %}

{% macro duckdb__churn_batch_size() %}
    {{ return(150000) }}
{% endmacro %}
