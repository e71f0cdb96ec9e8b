{{ churn_check_settings() }}

select
    cast({{ churn_text(churn_settings_json()) }} as text) as settings,
    cast({{ churn_text(churn_version()) }} as text) as product_version,
    cast({{ churn_text(tojson(churn_listed_features())) }} as text) as listed_features,
    {{ churn_is_demo() }} as is_demo,
    cast({{ churn_window_length_in_days() }} as double precision) as window_length_in_days
