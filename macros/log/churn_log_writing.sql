{#
    Starts a write: takes the lock until the transaction ends, and moves into the ledger whatever
    only its copy holds. That is both the migration from format 1 and the restoring of a backup.
#}
{% macro churn_open_ledger(log) %}
    {{ churn_require_adapter() }}
    {{ churn_lock(log) }}
    {% if not churn_schema_exists(log.ledger) %}
        {% do run_query('create schema ' ~ log.ledger.without_identifier().include(database=false)) %}
    {% endif %}
    {{ churn_create_or_widen(log.ledger, key=['reference_date', 'issue_number', 'customer_id']) }}

    {% if churn_stored_logs()[log.place].public_copy %}
        {% set clash = run_query(churn_clashing_round(churn_in_current_format(log.public_copy), log.ledger)).rows[0][0] %}
        {% if clash %}
            {{ churn_fail(log.public_copy ~ ' has rows for the round of ' ~ clash ~ ' that do not fit that round in '
                ~ log.ledger.identifier ~ ', so nothing was changed: ' ~ churn_clash_remedy()) }}
        {% endif %}
        {{ churn_insert(log.ledger, churn_log_columns(), churn_rows_only_in_copy(log.public_copy, log.ledger)) }}
        {% for date, number, moment in run_query(churn_withdrawals(log.public_copy)).rows %}
            {% set of_the_issue = "reference_date = cast('" ~ date ~ "' as date) and issue_number = " ~ number %}
            {{ churn_update(
                log.ledger,
                {'withdrawn_at': '(select min(withdrawn_at) from ' ~ log.public_copy ~ ' where ' ~ of_the_issue ~ ')'},
                'withdrawn_at is null and ' ~ of_the_issue
            ) }}
        {% endfor %}
        {{ churn_apply_erasures(log) }}
    {% endif %}
{% endmacro %}


{# The date of a round that the ledger holds as another issue than the copy, or with fewer customers. #}
{% macro churn_clashing_round(copied, ledger) %}
    select min(copied.reference_date)
    from (
        select reference_date, issue_number, min(issued_at) as issued_at, count(distinct customer_id) as customers
        from ({{ copied }}) as copied_rows
        group by reference_date, issue_number
    ) as copied
    inner join (
        select reference_date, issue_number, min(issued_at) as issued_at, count(*) as customers
        from {{ ledger }}
        group by reference_date, issue_number
    ) as kept
        on copied.reference_date = kept.reference_date and coalesce(copied.issue_number, 1) = kept.issue_number
    where copied.issued_at <> kept.issued_at or (copied.issue_number is not null and copied.customers > kept.customers)
{% endmacro %}


{# After churn_open_ledger: rewrites the rounds in which the copy differs from the ledger. #}
{% macro churn_copy_changed_rounds(log) %}
    {% set summary = 'select reference_date, issue_number, count(*) as size, count(withdrawn_at) as withdrawn, count(erased_at) as erased, max(erased_digests) as digests' %}
    {% set columns, copy = churn_log_columns() | join(', '), log.public_copy %}
    {% set existing = load_relation(copy) %}
    {% if existing and existing.is_view %}
        {# dbt clone made it, and rows written to it would pass through to another schema. #}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {{ churn_create_or_widen(copy) }}
    {% call statement('refresh') %}
        delete from {{ copy }} as copied
        where issue_number is null or exists (
            select 1
            from (
                {{ summary }} from {{ copy }} group by 1, 2
                except
                {{ summary }} from {{ log.ledger }} group by 1, 2
            ) as stale
            where stale.reference_date = copied.reference_date and stale.issue_number = copied.issue_number
        );

        insert into {{ copy }} ({{ columns }})
        select {{ columns }}
        from {{ log.ledger }} as ledger
        where not exists (
            select 1
            from (select distinct reference_date, issue_number from {{ copy }}) as copied
            where copied.reference_date = ledger.reference_date and copied.issue_number = ledger.issue_number
        )
    {% endcall %}
{% endmacro %}


{% macro churn_create_or_widen(table, key=[]) %}
    {% set stored = churn_column_names(table) %}
    {% set missing = dict(churn_log_columns().items() | rejectattr('0', 'in', stored)) %}
    {{ churn_add_columns(table, missing, key) if missing }}
{% endmacro %}


{#
    The pre-hook of churn_assignment_log. A host project can override a materialization but not
    remove a hook, and dbt clone runs hooks too, so the copy is never replaced before it is saved.
#}
{% macro churn_keep_log() %}
    {% if execute %}
        {{ churn_check_materialization(model) }}
        {{ churn_open_ledger(churn_own_log()) }}
    {% endif %}
    {% set proposal = churn_proposed_round() %}
    {% if churn_is_running() and churn_setting('issue') %}
        {{ churn_issue_round(proposal) }}
    {% endif %}
{% endmacro %}


{# Keeps the same table, with the views on it, and writes only what changed. #}
{% materialization churn_ledger_copy, default %}
    {% set table = this.incorporate(type='table') %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {{ churn_refresh_copy(churn_own_log()) }}
    {% do store_raw_result('main', message='OK', code='OK', rows_affected=0) %}
    {{ return(churn_commit_table(table)) }}
{% endmaterialization %}
