{#
    Every row of a stored log, and never the demo's beside a user's. It only reads, so a preview
    works against a log that is not migrated yet. `deliverable_from` allows for a list that is sent
    as soon as it is issued, and for a business whose day starts before the warehouse's.
#}
{% macro churn_logged_rows(stored) %}
    {% set is_erased = churn_is_erased('customer_id', stored) %}
    {# A restored backup may predate an erasure, and the ledger may predate a withdrawal. #}
    {% set mended = {
        'customer_id': 'case when ' ~ is_erased ~ " then 'erased ' || md5('" ~ invocation_id ~ "' || customer_id) else customer_id end",
        'erased_at': 'case when ' ~ is_erased ~ ' then ' ~ churn_utc_now() ~ ' else erased_at end',
        'withdrawn_at': 'coalesce(withdrawn_at, withdrawn_in_copy)',
    } %}
    select
        {% for name in churn_log_columns() %}{{ mended.get(name, name) }} as {{ name }},{% endfor %}
        priority is not null as is_treated,
        {{ churn_current_name('treatment') }} as current_name,
        case when priority is null then {{ churn_control_key() }} else {{ churn_name_key(churn_current_name('treatment')) }} end as treatment_key,
        least(reference_date - 1, cast({{ churn_local_time('issued_at', is_utc=true) }} as date)) as deliverable_from
    from (
        {{ churn_in_current_format(stored.ledger) }}
        {% if stored.public_copy %}
            union all
            {{ churn_rows_only_in_copy(stored.public_copy, stored.ledger) }}
        {% endif %}
    ) as stored
    left join ({{ churn_withdrawals(stored.public_copy) }}) as withdrawals using (reference_date, issue_number)
    where is_demo = {{ churn_is_demo() }}
{% endmacro %}


{% macro churn_withdrawals(copy) %}
    select reference_date, issue_number, min(withdrawn_at) as withdrawn_in_copy
    from ({{ churn_in_current_format(copy) }}) as copied
    where withdrawn_at is not null
    group by reference_date, issue_number
{% endmacro %}


{# The rows that this run answers for: never those of a borrowed log. #}
{% macro churn_issued_rows() %}
    {{ churn_logged_rows(churn_stored_logs().get(churn_named_log().place, {}) if execute else {}) }}
{% endmacro %}


{# The settings that made these assignments: once issued, they are not this run's. #}
{% macro churn_settings_of_round(assignments) %}
    {% set logged = run_query(
        'select settings from (' ~ churn_issued_rows() ~ ') as issued where withdrawn_at is null '
        ~ 'and reference_date = (select min(reference_date) from ' ~ assignments ~ ') limit 1'
    ).rows if churn_is_running() else [] %}
    {{ return(dict(churn_settings_at('decide'), **fromjson(logged[0][0] if logged else '{}'))) }}
{% endmacro %}


{# Whether a staged contact carries out a logged row. #}
{% macro churn_delivers(contact, issued) -%}
    (
        {{ contact }}.customer_id = {{ issued }}.customer_id
        and {{ issued }}.is_treated
        and {{ churn_name_key(contact ~ '.treatment') }} = {{ issued }}.treatment_key
        and {{ contact }}.contacted_at >= {{ issued }}.deliverable_from
        and {{ contact }}.contacted_at < {{ churn_send_by(issued ~ '.reference_date') }} + 1
    )
{%- endmacro %}


{% macro churn_send_by(round_date) -%}
    ({{ round_date }} + {{ churn_setting('delivery_days') }})
{%- endmacro %}


{# Each treatment's terms in each standing round that recorded them, under today's names. #}
{% macro churn_logged_terms(rows) %}
    select
        cast(null as date) as reference_date,
        cast(null as {{ dbt.type_string() }}) as treatment_key,
        cast(null as {{ churn_double() }}) as cost,
        cast(null as {{ churn_double() }}) as cost_if_retained,
        cast(null as {{ churn_double() }}) as discount_rate,
        cast(null as boolean) as is_restricted
    where false
    {% for date, logged in ([] if not execute else run_query(
        'select distinct reference_date, treatment_terms from (' ~ rows ~ ') as logged '
        ~ 'where withdrawn_at is null and treatment_terms is not null'
    ).rows) %}
        {% for name, terms in fromjson(logged).items() %}
            union all
            select
                cast('{{ date }}' as date),
                {{ churn_name_key(churn_current_name(churn_text(name))) }},
                {{ terms.cost | float }},
                {{ terms.cost_if_retained | float }},
                {{ terms.discount_rate | float }},
                {{ terms.is_restricted is true }}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro churn_announce_round() %}
    {% if churn_is_running() and not flags.EMPTY %}
        {% set date, is_issued, treated, cost, given_up = run_query(
            'select min(reference_date), bool_or(is_issued), count(priority), coalesce(sum(expected_cost), 0), sum(learning_cost) from ' ~ this
        ).rows[0] %}
        {% set summary = treated ~ ' customers treated at an expected cost of ' ~ '%.2f' | format(cost)
            ~ (', giving up %.2f of profit to learn' | format(given_up) if given_up else '') %}
        {{ log(
            'The round of ' ~ date ~ ' is issued, so churn_assignments holds the issued rows whatever the settings: ' ~ summary
            if is_issued else 'Preview for ' ~ date ~ ', nothing recorded: ' ~ summary, info=true
        ) }}
    {% endif %}
{% endmacro %}


{# From churn_round_delivery. A later round inside the window may have treated any control who was not resting. #}
{% macro churn_carried_out(delivery) %}
    select
        reference_date,
        coalesce(lead(reference_date) over (order by reference_date) < {{ churn_window_end('reference_date') }}, false) as is_overtaken
    from {{ delivery }}
    where is_carried_out
    group by reference_date
{% endmacro %}
