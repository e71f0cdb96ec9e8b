{#
    The rounds are kept in the ledger, a table that no dbt node owns, so nothing that dbt is told to
    do can replace it. churn_assignment_log, beside it, is a whole copy: for reading, and for backups.
#}

{# Format version 2. A later format may only add columns, which are null in earlier rows. #}
{% macro churn_log_columns() %}
    {{ return({
        'customer_id': 'text',
        'reference_date': 'date',
        'treatment': 'text',
        'reason': 'text',
        'priority': 'integer',
        'sampled_uplift': 'double precision',
        'expected_uplift': 'double precision',
        'expected_cost': 'double precision',
        'expected_net_value': 'double precision',
        'assignment_probability': 'double precision',
        'arm_probabilities': 'text',
        'is_holdout': 'boolean',
        'is_resting': 'boolean',
        'control_rest_probability': 'double precision',
        'lifetime_value': 'double precision',
        'window_revenue': 'double precision',
        'marginal_value_of_budget': 'double precision',
        'is_issued': 'boolean',
        'issued_at': 'timestamp',
        'settings': 'text',
        'product_version': 'text',
        'format_version': 'integer',
        'is_demo': 'boolean',
        'issue_number': 'integer',
        'fit_id': 'text',
        'treatment_terms': 'text',
        'was_in_customers': 'boolean',
        'withdrawn_at': 'timestamp',
        'erased_at': 'timestamp',
        'erased_digests': 'text',
    }) }}
{% endmacro %}


{# The columns that a preview and the log have in common. #}
{% macro churn_assignment_columns(relation) -%}
    {% set names = churn_log_columns() | list %}
    {{ return(relation ~ '.' ~ names[:names.index('is_issued')] | join(', ' ~ relation ~ '.')) }}
{%- endmacro %}


{# A stored table of any format, in the current one. Without a table, no rows. #}
{% macro churn_in_current_format(table) %}
    {% set stored = churn_column_names(table) if table else [] %}
    {% if 'audience_size' in stored %}
        {{ churn_fail(table ~ ' was overwritten by the last run of version 0.1.0, because your project materializes it as a '
            ~ 'table, so it may hold a mere preview: drop the table if so, or its column audience_size if that round was sent.') }}
    {% endif %}
    select
    {%- for name, type in churn_log_columns().items() %}
        cast({{ name if name in stored else 'null' }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    {{ 'from ' ~ table if table else 'where false' }}
{% endmacro %}


{#
    The rows of a copy that its ledger lacks: a log of format 1, or a restored backup. Format 1 had
    no key and could hold a round twice; a repeat stays on record as a withdrawn issue.
#}
{% macro churn_rows_only_in_copy(copy, ledger) %}
    select
    {%- for name in churn_log_columns() %}
        {{ {
            'issue_number': 'coalesce(issue_number, repeat_number)',
            'withdrawn_at': 'case when issue_number is null and repeat_number > 1 then issued_at else withdrawn_at end',
        }.get(name, name) }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from (
        select
            *,
            cast(row_number() over (partition by reference_date, customer_id order by issued_at) as integer) as repeat_number
        from ({{ churn_in_current_format(copy) }}) as copied
        {% if ledger %}
            where not exists (
                select 1
                from (select distinct reference_date, issued_at from {{ ledger }}) as kept
                where kept.reference_date = copied.reference_date and kept.issued_at = copied.issued_at
            )
        {% endif %}
    ) as missing
{% endmacro %}
