{#
    The rounds are kept in the ledger, a table that no dbt node owns, so nothing that dbt is told to
    do can replace it. churn_assignment_log, beside it, is a whole copy: for reading, and for backups.
#}

{# A model's columns and their types, as models/decide/_assignments.yml declares them. #}
{% macro churn_declared_columns(name) %}
    {% set types = {} %}
    {% for column in (graph.nodes['model.churn_bandit.' ~ name].columns.values() if execute else []) %}
        {% do types.update({column.name: churn_type(column.data_type)}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{% macro churn_log_columns() %}
    {{ return(churn_declared_columns('churn_assignment_log')) }}
{% endmacro %}


{# The columns that a preview and the log have in common. #}
{% macro churn_assignment_columns(relation) -%}
    {{ return(relation ~ '.' ~ churn_declared_columns('churn_assignments') | reject('eq', 'is_issued') | join(', ' ~ relation ~ '.')) }}
{%- endmacro %}


{# Those columns, from the draws. Whoever the queue refused is a control, whose chance allowed for that. #}
{% macro churn_served_columns(draws, queue) -%}
    {% set refused = dict(
        dict.fromkeys(['sampled_uplift', 'expected_uplift', 'expected_cost', 'expected_net_value'], 0),
        treatment=churn_text(churn_setting('control_treatment')),
        reason='case when surplus is null then reason else refused_because end',
        assignment_probability='control_probability',
        is_resting='rests_as_control',
        learning_cost='learning_cost_as_control',
    ) %}
    {% for name, type in churn_declared_columns('churn_assignments').items() if name != 'is_issued' %}
        {% set value = draws ~ '.' ~ name if name == 'customer_id' else name %}
        cast({{ 'case when ' ~ queue ~ '.refused_because is null then ' ~ value ~ ' else ' ~ refused[name] ~ ' end' if name in refused else value }} as {{ type }})
            as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The restricted treatments that each listed customer may have, as one text. #}
{% macro churn_offered(eligibility) -%}
    select customer_id as listed_id, {{ churn_joined('treatment', ',', 'treatment') }} as treatments
    from {{ eligibility }}
    group by customer_id
{%- endmacro %}


{#
    The same columns, with a row that has a `reason` to be struck off turned into a control. Where that
    depends on the arm drawn, the customer's row must be `unlearnt` whichever arm it has.
#}
{% macro churn_struck_columns(reason, unlearnt) -%}
    {% set control = churn_setting('control_treatment') %}
    {% set chances = ['control_rest_probability', 'programme_probability'] %}
    {% set struck = dict(
        dict.fromkeys(['sampled_uplift', 'expected_uplift', 'expected_cost', 'expected_net_value', 'learning_cost'] + chances, 0),
        treatment=churn_text(control), reason=reason, priority='null', is_resting='false', assignment_probability=1,
        arm_probabilities=churn_text(tojson({control: 1.0})),
    ) %}
    {% for name, type in churn_declared_columns('churn_assignments').items() if name != 'is_issued' %}
        {% set value = 'case when ' ~ reason ~ ' <> reason then ' ~ struck[name] ~ ' else ' ~ name ~ ' end' if name in struck else name %}
        {% set value = 'case when ' ~ unlearnt ~ ' then 0 else ' ~ value ~ ' end' if name in chances else value %}
        cast({{ value }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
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
