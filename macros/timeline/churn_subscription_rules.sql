{% macro churn_is_in_force(subscription, moment) -%}
    ({{ subscription }}.started_at <= {{ moment }} and coalesce({{ subscription }}.in_force_until > {{ moment }}, true))
{%- endmacro %}


{% macro churn_kinds() %}
    {{ return(['deliberate', 'incidental', 'involuntary']) }}
{% endmacro %}


{# Null for a reason that is neither in churn_end_reasons nor itself the name of a kind. #}
{% macro churn_kind_of(end_reason) -%}
    case {{ churn_name_key(end_reason) }}
        {%- for reason, kind in churn_setting('end_reasons').items() | list + zip(churn_kinds(), churn_kinds()) | list %}
            when {{ churn_name_key(churn_text(reason | trim)) }} then '{{ kind }}'
        {%- endfor %}
    end
{%- endmacro %}


{# Other kinds of churn are no failure of a treatment. Dropping them would bias its effect. #}
{% macro churn_retained(churn_kind) -%}
    case when {{ churn_kind }} = 'deliberate' then 0 else 1 end
{%- endmacro %}


{# churn_churned, with the kind of each churn: that of the last lapse, and deliberate if unknown. #}
{% macro churn_outcomes_of(customer_windows) %}
    with defined_outcomes as (

        {{ churn_churned(customer_windows) }}

    ),

    last_lapses as (

        select
            windows.customer_id,
            windows.reference_date,
            subscriptions.churn_kind,
            row_number() over (
                partition by windows.customer_id, windows.reference_date
                order by subscriptions.lapsed_at desc, subscriptions.churn_kind nulls last
            ) as age_rank
        from {{ customer_windows }} as windows
        inner join {{ ref('churn_bandit', 'churn_subscriptions').render() }} as subscriptions
            on windows.customer_id = subscriptions.customer_id and windows.window_end >= subscriptions.lapsed_at

    )

    select
        outcomes.*,
        case when outcomes.churned = 1 then coalesce(last_lapses.churn_kind, 'deliberate') end as churn_kind
    from defined_outcomes as outcomes
    left join last_lapses
        on
            outcomes.customer_id = last_lapses.customer_id
            and outcomes.reference_date = last_lapses.reference_date
            and last_lapses.age_rank = 1
{% endmacro %}
