select
    cast(null as {{ dbt.type_string() }}) as feature,
    cast(null as {{ dbt.type_string() }}) as label,
    cast(null as {{ dbt.type_string() }}) as when_missing,
    false as is_count,
    false as is_obscure,
    false as grows
where false
{% for name, feature in churn_labelled_features().items() %}
    union all
    select
        {{ churn_text(name) }} as feature,
        {{ churn_text(feature.label) }} as label,
        {{ churn_text(feature.missing or '') }} as when_missing,
        {{ feature.is_count is not false }} as is_count,
        {{ feature.is_obscure is true }} as is_obscure,
        {{ feature.grows is true }} as grows
{% endfor %}
