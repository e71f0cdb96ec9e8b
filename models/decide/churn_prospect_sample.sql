{% set catalogue = ref('churn_bandit', 'churn_catalogue') %}
{% set budget = churn_setting('budget') %}
{% set on_offer = run_query(
    'select ordinal from ' ~ catalogue ~ ' where is_assignable and coalesce(capacity >= 1, true)'
    ~ (' and cost <= %.4f' | format(budget) if budget is not none else '')
).rows if churn_is_running() else [] %}

with prospects as {{ churn_inlined() }} (

    select
        *,
        case
            when excluded_because in ('cooldown', 'cooldown as a control') then 'resting'
            when excluded_because is not null then null
            {% for one in on_offer %}
                when is_eligible_{{ one.ordinal }} then 'open'
            {% endfor %}
            else 'without an offer'
        end as stratum
    from {{ ref('churn_bandit', 'churn_prospects') }}

),

strata as (

    select
        stratum,
        greatest({{ churn_ratio('count(*)', churn_limits().round_rows) }}, 1) as stands_for
    from prospects
    group by stratum

)

select
    prospects.*,
    strata.stands_for
from prospects
inner join strata on prospects.stratum = strata.stratum
where {{ churn_is_sampled('prospects', '(1 / strata.stands_for)', 'round') }}
