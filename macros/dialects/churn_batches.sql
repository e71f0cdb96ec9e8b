{#
    DuckDB runs out of memory when several large joins and aggregates spill at once. A model that
    filters on churn_in_first_batch builds one batch of customers, and its post-hook
    churn_add_other_batches runs the same SQL for the rest, in the same transaction.
#}
{% macro churn_in_first_batch(customer_id, relation, cost_per_row=1) -%}
    {% set size = adapter.dispatch('churn_batch_size', 'churn_bandit')() %}
    {% set rows = run_query('select count(*) from ' ~ relation).rows[0][0] if size and churn_is_running() else 0 %}
    {% set batches = 1 + (rows | int * cost_per_row) // (size or 1) %}
    {{ return('hash(' ~ customer_id ~ ') % 4096 * ' ~ batches ~ ' // 4096 = 0 /* batch of ' ~ batches ~ ' */' if batches > 1 else 'true') }}
{%- endmacro %}


{% macro churn_add_other_batches() %}
    {% set first = modules.re.search('0 /\\* batch of (\\d+) \\*/', model.get('compiled_code') or '') %}
    {% for batch in range(1, first.group(1) | int if first else 1) %}
        {% do run_query('insert into ' ~ this ~ ' ' ~ model.compiled_code | replace(first.group(0), batch | string)) %}
    {% endfor %}
{% endmacro %}


{% macro default__churn_batch_size() %}
    {{ return(3000000) }}
{% endmacro %}

{% macro postgres__churn_batch_size() %}
    {{ return(none) }}
{% endmacro %}
