-- depends_on: {{ ref('churn_bandit', 'churn_customer_values') }}
{% set scored = ref('churn_bandit', 'churn_score_settings') %}
{{ churn_check_scores(scored) }}

with scored as (

    select * from {{ scored }}

),

posteriors as (

    select * from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}

),

scores as (

    select * from {{ ref('churn_bandit', 'churn_scores') }}

),

logged as (

    {{ churn_logged_rows(churn_log_with_history()) }}

),

earlier as (

    select
        count(*) filter (
            where logged.reference_date < scored.reference_date and logged.withdrawn_at is null
        ) as earlier_rows,
        max(logged.reference_date) filter (
            where logged.reference_date < scored.reference_date and logged.withdrawn_at is null
        ) as last_round_date,
        1 + coalesce(max(logged.issue_number) filter (
            where logged.reference_date = scored.reference_date and logged.withdrawn_at is not null
        ), 0) as issue_number
    from logged
    cross join scored

)

select
    {{ churn_settings_columns('decide') }},
    scored.reference_date,
    coalesce(
        (select min(posteriors.fit_id) from posteriors),
        (select min(scores.fit_id) from scores)
    ) as fit_id,
    earlier.issue_number,
    earlier.earlier_rows,
    -- Rounds are taken to go on at the pace of the last two, and at first to be monthly.
    cast(
        {{ churn_days_between(
            'scored.reference_date', churn_cooldown_end('scored.reference_date')
        ) }}
        as {{ churn_double() }}
    )
    / coalesce({{ churn_days_between('earlier.last_round_date', 'scored.reference_date') }}, 31)
        as rounds_per_cooldown,
    -- A preview on the same basis is issued as it stands.
    md5({{ churn_text(churn_round_basis()) }} || earlier.issue_number) as basis
from scored
cross join earlier
