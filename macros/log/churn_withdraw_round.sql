{# dbt run-operation churn_withdraw_round --args '{reference_date: "2026-03-01"}' #}
{% macro churn_withdraw_round(reference_date=none) %}
    {% set day = churn_checked_setting('reference_date', reference_date, {'kind': 'date'}) %}
    {% set of_the_round = 'reference_date = cast(' ~ churn_text(day) ~ ' as date)' %}
    {% set in_this_log = of_the_round ~ ' and is_demo = ' ~ churn_is_demo() %}
    {% set kept = churn_open_for_operation() %}

    {% set issued, standing = run_query(
        'select count(*), count(*) - count(withdrawn_at) from ' ~ kept.ledger ~ ' where ' ~ in_this_log
    ).rows[0] %}
    {% if not issued %}
        {{ churn_fail('No round of ' ~ day ~ ' is in the log of the schema ' ~ kept.schema
            ~ ": check the date, and give the build's --vars and --target.") }}
    {% endif %}
    {{ churn_update(kept.ledger, {'withdrawn_at': churn_utc_now()}, 'withdrawn_at is null and ' ~ in_this_log) }}
    {# A fit that may have learnt from the round goes with it. #}
    {% set fits = [graph.nodes['model.churn_bandit.churn_risk_fit'], graph.nodes['model.churn_bandit.churn_uplift_fit']] %}
    {{ churn_delete_rows(kept, fits, 'trained_until', 'trained_until >= ' ~ churn_window_end('cast(' ~ churn_text(day) ~ ' as date)')) }}
    {{ churn_finish_operation(kept, [graph.nodes['model.churn_bandit.churn_issued_assignments']], 'reference_date', of_the_round) }}
    {{ log('The round of ' ~ day ~ (' is withdrawn.' if standing else ' was already withdrawn.'), info=true) }}
{% endmacro %}


{% macro churn_open_for_operation() %}
    {% do churn_log_with_history(is_writing=true) %}
    {{ churn_open_ledger(churn_named_log()) }}
    {{ return(churn_named_log()) }}
{% endmacro %}


{# The copy and these models change at once, so that neither a backup nor a send waits for a build. #}
{% macro churn_finish_operation(log, nodes, column, condition) %}
    {{ churn_refresh_copy(log) }}
    {{ churn_delete_rows(log, nodes, column, condition) }}
    {% do adapter.commit() %}
{% endmacro %}


{% macro churn_delete_rows(log, nodes, column, condition) %}
    {% for database, schema, name in churn_find_tables(nodes | map(attribute='alias'), having_column=column) %}
        {% for node in nodes if node.alias | lower == name | lower and churn_log_at(database, schema).place in [
            churn_log_at(node.database, node.schema).place, log.place if node.name == 'churn_issued_assignments'
        ] %}
            {{ churn_delete(api.Relation.create(database=database, schema=schema, identifier=name), condition) }}
        {% endfor %}
    {% endfor %}
{% endmacro %}
