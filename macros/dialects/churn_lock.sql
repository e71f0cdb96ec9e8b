{# From here until this model or operation ends, no other run changes the log unnoticed. #}
{% macro churn_lock(log) %}
    {% do adapter.dispatch('churn_lock', 'churn_bandit')(log) %}
{% endmacro %}

{% macro default__churn_lock(log) %}
    {{ churn_unsupported() }}
{% endmacro %}

{# DuckDB lets one process at a time open a file, so a transaction is enough. #}
{% macro duckdb__churn_lock(log) %}
    {% call statement('begin') %}select 1{% endcall %}
{% endmacro %}

{% macro postgres__churn_lock(log) %}
    {% call statement('lock') %}select pg_advisory_xact_lock(hashtext({{ churn_text(log.place) }})){% endcall %}
{% endmacro %}

{# Nobody waits. The ledger and this model's parents are read as they are now, and a write is refused if one has changed. #}
{% macro spark__churn_lock(log) %}
    {% do adapter.watch(log.ledger.schema, log.ledger.identifier) %}
    {% for id in model.depends_on.nodes or [] if id.startswith('model.churn_bandit.') %}
        {% do adapter.watch(graph.nodes[id].schema, graph.nodes[id].alias) %}
    {% endfor %}
{% endmacro %}
