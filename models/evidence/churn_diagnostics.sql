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
        cast(null as {{ dbt.type_string() }}) as treatment,
        fit.fit_id as subject,
        {{ churn_days_between('fit.trained_for', 'scored.reference_date') }} as value,
        cast(null as {{ dbt.type_string() }}) as note
    from {{ ref('churn_bandit', 'churn_' ~ stage ~ '_fit').render() }} as fit
    cross join scored
{% endfor %}
