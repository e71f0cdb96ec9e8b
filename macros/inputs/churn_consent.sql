{#
    Who may not be contacted, from relations shaped like the staged customers and candidates. The
    reference date plays no part: an opt-out counts as soon as it is in the data, even if dated ahead.
#}
{% macro churn_barred_customers(customers, candidates) %}
    with versions as (

        select
            customer_id,
            is_contactable,
            is_unreadable,
            valid_from as stated_from,
            coalesce(valid_from, {{ churn_never() }}) as valid_from,
            is_deleted,
            -- A day's margin, since a snapshot stamps its times in the warehouse's own zone.
            coalesce({{ churn_is_plausible("valid_to - interval '1 day'") }}, false) as is_closed
        from {{ customers }}
        where customer_id is not null

    ),

    placed as (

        select
            *,
            stated_from is null or valid_from = max(valid_from) over (partition by customer_id) as is_newest,
            max(case when is_contactable and valid_from <= {{ churn_local_now() }} then valid_from end)
                over (partition by customer_id) as last_consent
        from versions

    )

    select customer_id
    from placed
    group by customer_id
    having
        bool_or(not is_contactable and coalesce(stated_from >= last_consent, true))
        or bool_or(is_newest and is_deleted)
        or bool_and(is_closed or not is_newest)
        or bool_or(is_unreadable)
    union
    select customer_id
    from {{ candidates }}
    where customer_id is not null and (not is_contactable or is_unreadable)
{% endmacro %}


{# An input that restricts who is contacted, and is empty, has failed to load: it lets nobody through. #}
{% macro churn_has_failed_to_load(input) -%}
    {{ return(
        'not exists (select 1 from (' ~ churn_stage(input, as_given=true) ~ ') as loaded where customer_id is not null)'
        if churn_has_input(input) else 'false'
    ) }}
{%- endmacro %}


{# Refreshed without the vars that it was issued under, a send list would lose its restrictions. #}
{% macro churn_require_consent_inputs(rows) %}
    {% for logged in (run_query(
        'select settings from (' ~ rows ~ ') as issued where withdrawn_at is null order by reference_date desc limit 1'
    ).rows if churn_is_running() else []) %}
        {% set settings = fromjson(logged[0]) %}
        {% for input in ['customers', 'candidates', 'eligibility'] if settings.inputs.get(input) %}
            {% set unmapped = settings.columns.get(input, {}) | select('in', ['is_contactable', 'is_deleted', 'valid_to'])
                | reject('in', churn_setting('columns').get(input, {})) | list %}
            {% if unmapped or not churn_has_input(input) %}
                {{ churn_fail('The send list was left as it is, since its round was issued with '
                    ~ ('churn_columns.' ~ input ~ '.' ~ unmapped[0] if churn_has_input(input) else 'churn_inputs.' ~ input)
                    ~ " and this run has none: give the build's --vars.") }}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
