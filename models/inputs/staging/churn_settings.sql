{{ churn_check_settings() }}

select
    {{ churn_settings_columns('staging') }},
    {{ churn_is_demo() }} as is_demo
