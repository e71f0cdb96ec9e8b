{% set settings = churn_settings_in_force() %}

select
    cast({{ churn_text(tojson(settings)) }} as text) as settings,
    cast({{ churn_window_length_in_days() }} as double precision) as window_length_in_days
