{#
    Our tables on Spark, which has no transactions. Rows go into a new part, the adapter commits
    it, and the table's name is a view of the committed parts.
#}
{% materialization churn_published_table, default, supported_languages=['sql', 'python'] %}
    {% set table = this.incorporate(type='view') %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {% if model.language == 'python' %}
        {% set part = adapter.next_part(table.schema, table.identifier) %}
        {% do adapter.create_table_from_python(part, compiled_code) %}
        {% do store_raw_result('main', message='OK', code='OK', rows_affected=0) %}
    {% else %}
        {{ get_assert_columns_equivalent(sql) if config.get('contract').enforced }}
        {% set part = churn_write_part(table, sql, 'main') %}
    {% endif %}
    {% do adapter.commit_part(part, record=churn_build_record(part), keeps_last=config.get('access') == 'public') %}
    {{ return(churn_commit_table(table)) }}
{% endmaterialization %}


{% macro churn_write_part(table, rows, name='write') %}
    {% set part = adapter.next_part(table.schema, table.identifier) %}
    {% call statement(name) %}
        create table {{ part }} using parquet as
        {{ rows }}
    {% endcall %}
    {{ return(part) }}
{% endmacro %}


{# Older parts may hold rows that the table no longer has, so they go even if it has none. #}
{% macro churn_rewrite(table, where, rows) %}
    {% if run_query('select 1 from ' ~ table ~ ' as kept where ' ~ where ~ ' limit 1').rows %}
        {% do adapter.commit_part(churn_write_part(table, rows)) %}
    {% endif %}
    {% do adapter.drop_old_parts(table.schema, table.identifier) %}
{% endmacro %}
