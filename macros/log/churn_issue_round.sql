{# Adds the proposal to the ledger in one statement, unless its date is issued already. #}
{% macro churn_issue_round(proposal) %}
    {{ churn_check_issuing() }}
    {% do churn_log_with_history() %}
    {% set own, log = churn_own_log(), churn_named_log() %}
    {% set date = 'cast(' ~ churn_text(churn_setting('reference_date')) ~ ' as date)' %}
    {% if log.place != own.place %}
        {{ churn_open_ledger(log) }}
    {% endif %}

    {% if not run_query(
        'select 1 from ' ~ log.ledger ~ ' where withdrawn_at is null and is_demo = ' ~ churn_is_demo()
        ~ ' and reference_date = ' ~ date ~ ' limit 1'
    ).rows %}
        {% set problem = run_query(churn_round_problems(proposal, log, own, date)).rows[0][0] %}
        {% if problem is not none %}
            {{ churn_fail('The round was not issued. ' ~ problem) }}
        {% endif %}
        {% set rows %}
            select
                {{ churn_assignment_columns('proposal') }},
                true as is_issued,
                {{ churn_utc_now() }} as issued_at,
                settings,
                {{ churn_text(churn_version()) }} as product_version,
                2 as format_version,
                {{ churn_is_demo() }} as is_demo,
                issue_number,
                fit_id,
                {{ churn_text(churn_terms_json()) }} as treatment_terms,
                was_in_customers,
                null as withdrawn_at,
                null as erased_at,
                null as erased_digests
            from ({{ proposal }}) as proposal
        {% endset %}
        {{ churn_insert(log.ledger, churn_log_columns(), rows) }}
        {{ churn_apply_erasures(log) }}
    {% endif %}
    {% if log.place != own.place %}
        {{ churn_refresh_copy(log) }}
    {% endif %}
{% endmacro %}


{# Whether this run issues a preview that stands in `this`: one of the same scores and settings. #}
{% macro churn_is_previewed(this_round) %}
    {% set is_previewed = churn_is_running() and churn_setting('issue') and 'basis' in churn_column_names(this)
        and run_query('select 1 from ' ~ this ~ ' where basis in (select basis from ' ~ this_round ~ ') limit 1').rows %}
    {% if churn_is_running() and churn_setting('issue') %}
        {{ log('Taking the previewed list.' if is_previewed else 'These scores and settings have no preview, so the round is decided now.', info=true) }}
    {% endif %}
    {{ return(is_previewed) }}
{% endmacro %}


{# The round as decided, beside what its invariants are checked against. #}
{% macro churn_proposed_round() %}
    {% set audience = ref('churn_bandit', 'churn_audience').render() %}
    {% set catalogue = ref('churn_bandit', 'churn_catalogue').render() %}
    select
        proposed.*,
        this_round.settings,
        this_round.issue_number,
        this_round.fit_id,
        proposed.basis = this_round.basis as is_of_this_round,
        audience.was_in_customers,
        catalogue.capacity,
        (select count(*) from {{ audience }}) as audience_size,
        exists (select 1 from {{ catalogue }} where is_assignable) as has_treatments,
        {% for input in ['customers', 'eligibility'] %}
            {{ churn_has_failed_to_load(input) }} as lacks_{{ input }},
        {% endfor %}
        proposed.treatment = {{ churn_text(churn_setting('control_treatment')) }} or coalesce(
            catalogue.is_assignable
            and audience.customer_id is not null
            and audience.excluded_because is null
            and (eligibility.customer_id is not null or not catalogue.is_restricted),
            false
        ) as is_allowed
    from {{ ref('churn_bandit', 'churn_proposal').render() }} as proposed
    cross join {{ ref('churn_bandit', 'churn_round').render() }} as this_round
    left join {{ catalogue }} as catalogue on proposed.treatment = catalogue.treatment
    left join {{ audience }} as audience on proposed.customer_id = audience.customer_id
    left join {{ ref('churn_bandit', 'churn_eligibility').render() }} as eligibility
        on proposed.customer_id = eligibility.customer_id and proposed.treatment = eligibility.treatment
{% endmacro %}


{% macro churn_terms_json() %}
    {% set catalogue = ref('churn_bandit', 'churn_catalogue') %}
    {% set terms = {} %}
    {% for name, cost, cost_if_retained, discount_rate, capacity, is_restricted in (run_query(
        'select treatment, cost, cost_if_retained, discount_rate, capacity, is_restricted from ' ~ catalogue ~ ' where is_assignable'
    ).rows if churn_is_running() else []) %}
        {% do terms.update({name: {
            'cost': cost | float,
            'cost_if_retained': cost_if_retained | float,
            'discount_rate': discount_rate | float,
            'capacity': capacity | float(none),
            'is_restricted': is_restricted,
        }}) %}
    {% endfor %}
    {{ return(tojson(terms, sort_keys=true)) }}
{% endmacro %}


{# The first invariant that a proposed round breaks, or null. #}
{% macro churn_round_problems(proposal, log, own, date) %}
    with proposal as (

        {{ proposal }}

    ),

    standing as (

        select reference_date from {{ log.ledger }} where withdrawn_at is null and is_demo = {{ churn_is_demo() }}

    ),

    problems as (

        select 1 as rank, 'It was proposed under other settings or for another date: build tag:churn_decide with churn_issue.' as problem
        from proposal
        having count(*) = 0 or bool_or(
            reference_date <> {{ date }} or not is_of_this_round
            or settings <> {{ churn_text(tojson(churn_settings_at('decide'), sort_keys=true)) }}
        )

        union all
        select 3, 'The treatments have changed since the preview: preview again.'
        from proposal
        where terms_digest <> (select min(terms_digest) from {{ ref('churn_bandit', 'churn_catalogue') }})

        union all
        select 2, 'No treatment is on offer: list an active one in churn_inputs.treatments.'
        from proposal
        having not bool_or(has_treatments)

        {% for input in ['customers', 'eligibility'] %}
            union all
            select 3, 'The {{ input }} input is empty, so nobody may be contacted: load it, or remove it from churn_inputs.'
            from proposal
            having bool_or(lacks_{{ input }})
        {% endfor %}

        union all
        select 4, 'A customer is missing, erased or appears twice: rebuild the project.'
        from proposal
        having
            count(distinct customer_id) <> count(*)
            or count(*) <> max(audience_size)
            or bool_or({{ churn_is_erased('customer_id', churn_stored_logs()[log.place]) }})

        union all
        select 5, 'It would cost ' || sum(cast(expected_cost as decimal(18, 4))) || ', over the budget: rebuild the project.'
        from proposal
        having sum(cast(expected_cost as decimal(18, 4))) > {{ '%.4f' | format(churn_setting('budget')) }}

        union all
        select 6, 'It gives ' || treatment || ' beyond its capacity: rebuild the project.'
        from proposal
        group by treatment
        having count(priority) > min(capacity)

        union all
        select 7, 'It gives ' || min(treatment) || ' to a customer who may not have it: rebuild the project.'
        from proposal
        where not is_allowed

        union all
        select 8, 'The log has a later round, of ' || max(reference_date) || ': issue rounds in order of date, or withdraw that one.'
        from standing
        where reference_date > {{ date }}

        union all
        select 9, 'Demo rounds and real ones cannot share a log: use another warehouse or schema.'
        from {{ log.ledger }}
        where is_demo <> {{ churn_is_demo() }}

        union all
        select 10, 'A round was issued or withdrawn while this one was being decided: preview again.'
        from proposal
        having
            max(earlier_rows) <> (select count(*) from standing)
            or max(issue_number) <> (select coalesce(max(issue_number), 0) + 1 from {{ log.ledger }} where reference_date = {{ date }})

        {% if log.place != own.place %}
            union all
            select 11, 'This schema has a log of its own, which churn_log_schema would split in two: move its rows there first.'
            from {{ own.ledger }} as here
            where not exists (
                select 1 from (select distinct reference_date, issued_at from {{ log.ledger }}) as there
                where here.reference_date = there.reference_date and here.issued_at = there.issued_at
            )
        {% endif %}

    )

    select (select problem from problems where problem is not null order by rank limit 1)
{% endmacro %}
