{{ churn_check_settings() }}

select
    {{ churn_settings_columns('staging') }},
    cast({{ churn_text(churn_files_to_load(churn_csv_inputs())) }} as {{ dbt.type_string() }})
        as files,
    {{ churn_is_demo() }} as is_demo
