{# The first invariant that a proposed round breaks, or null. #}
{% macro churn_round_problems(proposal, log, own_log, date) %}
    with proposal as (

        select * from {{ proposal }}

    ),

    problems as (

        select 1 as rank, 'It was proposed under other settings or for another date: run the whole project with churn_issue.' as problem
        from proposal
        having count(*) = 0 or bool_or(
            reference_date <> {{ date }} or settings <> {{ churn_text(churn_settings_json()) }}
        )

        union all
        select 2, 'A customer is missing or appears twice: rebuild the project.'
        from proposal
        having count(distinct customer_id) <> count(*) or count(*) <> max(audience_size)

        union all
        select 3, 'It would cost ' || sum(cast(expected_cost as decimal(18, 4))) || ', over the budget: rebuild the project.'
        from proposal
        having sum(cast(expected_cost as decimal(18, 4))) > {{ '%.4f' | format(churn_setting('budget') or 0) }}

        union all
        select 4, 'It gives ' || treatment || ' beyond its capacity: rebuild the project.'
        from proposal
        group by treatment
        having count(priority) > min(capacity)

        union all
        select 5, 'It gives ' || min(treatment) || ' to a customer who may not have it: rebuild the project.'
        from proposal
        where not is_allowed

        union all
        select 6, 'The log has a later round, of ' || max(reference_date) || ': issue rounds in order of date.'
        from {{ log }}
        where reference_date > {{ date }} and is_demo = {{ churn_is_demo() }}

        union all
        select 7, 'Another round was issued while this one was being decided: run again.'
        from {{ log }}
        where is_demo = {{ churn_is_demo() }}
        having count(*) <> (select max(earlier_rows) from proposal)

        union all
        select 8, 'Demo rounds and real ones cannot share a log: use another warehouse or schema.'
        from {{ log }}
        where is_demo <> {{ churn_is_demo() }}

        {% if log != own_log %}
            union all
            select 9, 'This schema has a log of its own, which churn_log_schema would split in two: move its rows there first.'
            from {{ own_log }}
        {% endif %}

    )

    select (select problem from problems where problem is not null order by rank limit 1)
{% endmacro %}
