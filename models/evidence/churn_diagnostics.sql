with fitted as (

    select * from {{ ref('churn_bandit', 'churn_fit_diagnostics') }}

),

scored as (

    select * from {{ ref('churn_bandit', 'churn_score_settings') }}

)

select * from fitted
{% for stage in ['risk', 'uplift'] %}
    union all
    select distinct
        '{{ stage }}' as stage,
        'fit_age_days' as metric,
        cast(null as text) as treatment,
        fit.fit_id as subject,
        scored.reference_date - fit.trained_for as value,
        cast(null as text) as note
    from {{ ref('churn_bandit', 'churn_' ~ stage ~ '_fit').render() }} as fit
    cross join scored
{% endfor %}
