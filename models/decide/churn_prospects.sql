{% set catalogue = ref('churn_bandit', 'churn_catalogue') %}
{% set treatments = run_query('select * from ' ~ catalogue).rows if churn_is_running() else [] %}
{% set estimates = ['uplift_mean', 'uplift_sd', 'learnable_sd'] %}

with audience as (

    select * from {{ ref('churn_bandit', 'churn_audience') }}

),

scores as (

    select * from {{ ref('churn_bandit', 'churn_scores') }}

),

posteriors as (

    select
        customer_id,
        {% for one in treatments if one.scored_as is not none %}
            {% for name in estimates %}
                max({{ name }}) filter (where treatment = {{ churn_text(one.scored_as) }})
                    as {{ name }}_{{ one.ordinal }},
            {% endfor %}
        {% endfor %}
        max(retention_if_untreated) as retention_if_untreated
    from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}
    group by customer_id

),

listed as (

    select
        customer_id,
        {% for one in treatments %}
            bool_or(treatment = {{ churn_text(one.treatment) }}) as is_listed_{{ one.ordinal }},
        {% endfor %}
        count(*) as listings
    from {{ ref('churn_bandit', 'churn_eligibility') }}
    group by customer_id

)

select
    audience.*,
    {% for one in treatments %}
        {% for name in estimates %}
            {{ 0 if one.scored_as is none else 'posteriors.%s_%s' % (name, one.ordinal) }}
                as {{ name }}_{{ one.ordinal }},
        {% endfor %}
        ({{ not one.is_restricted }} or listed.is_listed_{{ one.ordinal }} is true)
        -- A discount on unknown revenue has no cost to hold to the budget.
        and ({{ not one.discount_rate }} or audience.window_revenue is not null)
            as is_eligible_{{ one.ordinal }},
    {% endfor %}
    listed.listings,
    coalesce(posteriors.retention_if_untreated, 1 - scores.churn_probability)
        as retention_if_untreated
from audience
left join scores on audience.customer_id = scores.customer_id
left join posteriors on audience.customer_id = posteriors.customer_id
left join listed on audience.customer_id = listed.customer_id
