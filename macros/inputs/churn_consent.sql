{#
    Who may not be contacted, from relations shaped like the staged customers and candidates. The
    reference date plays no part: an opt-out counts as soon as it is in the data, even if dated ahead.
#}
{% macro churn_barred_customers(customers, candidates) %}
    with versions as (

        select
            customer_id,
            is_contactable,
            problem,
            coalesce(valid_from, {{ churn_never() }}) as valid_from,
            -- A day's margin, since a snapshot stamps its times in the warehouse's own zone.
            is_deleted or {{ churn_is_plausible("valid_to - interval '1 day'") }} as is_gone
        from {{ customers }}
        where customer_id is not null

    ),

    placed as (

        select
            *,
            max(valid_from) over (partition by customer_id) as newest,
            max(case when is_contactable and valid_from <= {{ churn_local_now() }} then valid_from end)
                over (partition by customer_id) as last_consent
        from versions

    )

    select customer_id
    from placed
    where
        (not is_contactable and valid_from >= coalesce(last_consent, valid_from))
        or (is_gone and valid_from = newest)
        or problem is not null
    union
    select customer_id
    from {{ candidates }}
    where customer_id is not null and (not is_contactable or problem is not null)
{% endmacro %}


{# An input that restricts who is contacted, and is empty, has failed to load: it lets nobody through. #}
{% macro churn_has_failed_to_load(input, rows) -%}
    {{ return('not exists (select 1 from ' ~ rows ~ ' where customer_id is not null)' if churn_has_input(input) else 'false') }}
{%- endmacro %}
