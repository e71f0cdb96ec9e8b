{#
    The only ways in which a table is changed once it is built. `columns` maps names to types, and
    `where` and `changes` know the table as `kept`. Spark's versions write new parts: see churn_published_table.
#}
{% macro churn_add_columns(table, columns, key=[]) %}
    {% do adapter.dispatch('churn_add_columns', 'churn_bandit')(table, columns, key, not churn_column_names(table)) %}
{% endmacro %}

{% macro default__churn_add_columns(table, columns, key, is_new) %}
    {% set definitions = columns.items() | map('join', ' ') | list %}
    {% if is_new %}
        {% do run_query('create table ' ~ table ~ ' (' ~ definitions | join(', ') ~ (', primary key (' ~ key | join(', ') ~ ')' if key else '') ~ ')') %}
    {% endif %}
    {% for definition in definitions if not is_new %}
        {% do run_query('alter table ' ~ table ~ ' add column ' ~ definition) %}
    {% endfor %}
{% endmacro %}

{% macro spark__churn_add_columns(table, columns, key, is_new) %}
    {% set rows %}
        select {{ '*,' if not is_new }}
        {% for name, type in columns.items() %}cast(null as {{ type }}) as {{ name }}{{ ',' if not loop.last }} {% endfor %}
        {{ 'where false' if is_new else 'from ' ~ table }}
    {% endset %}
    {% do adapter.commit_part(churn_write_part(table, rows)) %}
{% endmacro %}


{% macro churn_insert(table, columns, rows) %}
    {% do adapter.dispatch('churn_insert', 'churn_bandit')(table, columns, rows) %}
{% endmacro %}

{% macro default__churn_insert(table, columns, rows) %}
    {% do run_query('insert into ' ~ table ~ ' (' ~ columns | join(', ') ~ ') ' ~ rows) %}
{% endmacro %}

{% macro spark__churn_insert(table, columns, rows) %}
    {% set typed %}
        select {% for name, type in columns.items() %}cast({{ name }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }} {% endfor %}
        from ({{ rows }}) as added
    {% endset %}
    {% do adapter.commit_part(churn_write_part(table, typed), is_added=true) %}
{% endmacro %}


{% macro churn_update(table, changes, where) %}
    {% do adapter.dispatch('churn_update', 'churn_bandit')(table, changes, where) %}
{% endmacro %}

{% macro default__churn_update(table, changes, where) %}
    {% do run_query('update ' ~ table ~ ' as kept set ' ~ changes.items() | map('join', ' = ') | join(', ') ~ ' where ' ~ where) %}
{% endmacro %}

{% macro spark__churn_update(table, changes, where) %}
    {% set rows %}
        select
        {% for name in churn_column_names(table) %}
            {{ 'case when is_changed then ' ~ changes[name] ~ ' else ' ~ name ~ ' end as' if name in changes }} {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
        from (select *, {{ where }} as is_changed from {{ table }} as kept) as kept
    {% endset %}
    {{ churn_rewrite(table, where, rows) }}
{% endmacro %}


{% macro churn_delete(table, where) %}
    {% do adapter.dispatch('churn_delete', 'churn_bandit')(table, where) %}
{% endmacro %}

{% macro default__churn_delete(table, where) %}
    {% do run_query('delete from ' ~ table ~ ' as kept where ' ~ where) %}
{% endmacro %}

{% macro spark__churn_delete(table, where) %}
    {{ churn_rewrite(table, where, 'select * from ' ~ table ~ ' as kept where not coalesce(' ~ where ~ ', false)') }}
{% endmacro %}


{# Brings the public copy of a log up to its ledger. #}
{% macro churn_refresh_copy(log) %}
    {% do adapter.dispatch('churn_refresh_copy', 'churn_bandit')(log) %}
{% endmacro %}

{% macro default__churn_refresh_copy(log) %}
    {{ churn_copy_changed_rounds(log) }}
{% endmacro %}

{# Two tables could not change together, so the copy is a view. #}
{% macro spark__churn_refresh_copy(log) %}
    {% do adapter.show_as_view(log.public_copy.schema, log.public_copy.identifier, 'select * from ' ~ log.ledger.schema ~ '.' ~ log.ledger.identifier) %}
{% endmacro %}


{% macro churn_clash_remedy() %}
    {{ return(adapter.dispatch('churn_clash_remedy', 'churn_bandit')()) }}
{% endmacro %}

{% macro default__churn_clash_remedy() %}
    {{ return('rename whichever table is wrong, and it is rebuilt from the other.') }}
{% endmacro %}

{% macro spark__churn_clash_remedy() %}
    {{ return('rename it, or to carry on from it instead, copy it to a new schema and name that in churn_log_schema.') }}
{% endmacro %}
