{#
    The log's materialization. It never drops, replaces or updates, so --full-refresh means nothing
    to it. A round goes in by one statement in one transaction, under a lock.
#}
{% materialization churn_append_only, default %}
    {% set own, log = churn_log_relation(own=true), churn_log_relation() %}
    {% set proposal = make_temp_relation(own) %}

    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        {{ churn_lock(own) }}
        create table if not exists {{ own }} as {{ churn_empty_log() }}
    {% endcall %}

    {% if churn_setting('issue') %}
        {% set date = 'cast(' ~ churn_text(churn_setting('reference_date')) ~ ' as date)' %}
        {% if log != own %}
            {% do run_query(churn_lock(log) ~ 'create schema if not exists ' ~ adapter.quote(log.schema)) %}
            {% do run_query('create table if not exists ' ~ log ~ ' as ' ~ churn_empty_log()) %}
        {% endif %}
        {% set is_issued = run_query(
            'select count(*) from ' ~ log ~ ' where is_demo = ' ~ churn_is_demo() ~ ' and reference_date = ' ~ date
        ).rows[0][0] %}
        {% if not is_issued %}
            {# A private copy, so that the rows checked are the rows inserted. #}
            {% do run_query('create temporary table ' ~ adapter.quote(proposal.identifier) ~ ' as ' ~ sql) %}
            {% set rows = adapter.quote(proposal.identifier) %}
            {% set problem = run_query(churn_round_problems(rows, log, own, date)).rows[0][0] %}
            {% if problem is not none %}
                {{ churn_fail('The round was not issued. ' ~ problem) }}
            {% endif %}
            {% set columns = churn_log_columns() | join(', ') %}
            {% call statement('main') %}
                insert into {{ log }} ({{ columns }}) select {{ columns }} from {{ rows }}
            {% endcall %}
            {% do run_query('drop table ' ~ rows) %}
        {% endif %}
    {% endif %}

    {% do apply_grants(own, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(own, model) %}
    {{ run_hooks(post_hooks) }}
    {{ adapter.commit() }}
    {{ return({'relations': [own]}) }}
{% endmaterialization %}
