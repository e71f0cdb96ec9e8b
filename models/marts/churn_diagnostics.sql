{% for stage in ['risk', 'propensity', 'uplift'] %}
    select
        stage,
        metric,
        treatment,
        subject,
        value,
        note
    from {{ ref('churn_bandit', 'churn_fit_' ~ stage) }}
    where part = 'diagnostics'
    {% if not loop.last %} union all {% endif %}
{% endfor %}
