{#
    Public tables on Postgres. dbt replaces a table by dropping it, which takes analysts' views
    with it; this empties and refills the same table, in one transaction.
#}
{% materialization churn_refilled_table, default, supported_languages=['sql', 'python'] %}
    {% set table = load_cached_relation(this) %}
    {% if table is none or not table.is_table %}
        {{ return(dbt.materialization_table_default()) }}
    {% endif %}
    {% set rebuilt = make_intermediate_relation(table) %}
    {{ drop_relation_if_exists(load_cached_relation(rebuilt)) }}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        {{ get_create_table_as_sql(false, rebuilt, sql) }}
    {% endcall %}

    {% set old, new = churn_column_types(table), churn_column_types(rebuilt) %}
    {% set columns = [] %}
    {% call statement('refill') %}
        truncate {{ table }};
        {% for name, type in old.items() if new.get(name) != type %}
            alter table {{ table }} drop column {{ churn_name(name) }};
        {% endfor %}
        {% for name, type in new.items() %}
            {% do columns.append(churn_name(name)) %}
            {% if old.get(name) != type %}
                alter table {{ table }} add column {{ churn_name(name) }} {{ type }};
            {% endif %}
        {% endfor %}
        insert into {{ table }} ({{ columns | join(', ') }}) select * from {{ rebuilt }};
        drop table {{ rebuilt }}
    {% endcall %}

    {{ return(churn_commit_table(table)) }}
{% endmaterialization %}


{# How each of our materializations ends. #}
{% macro churn_commit_table(table) %}
    {{ run_hooks(post_hooks) }}
    {% do apply_grants(table, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(table, model) %}
    {{ adapter.commit() }}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmacro %}
