{% macro churn_fail(message) %}
    {{ exceptions.raise_compiler_error(message) }}
{% endmacro %}


{# False while parsing, linting and generating docs, when upstream tables need not exist. #}
{% macro churn_is_running() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry']) }}
{% endmacro %}


{#
    Runs after each of our models. A model reports bad input by filling a `problem` column. Its
    transaction is then rolled back, so the previous table stays and nothing downstream runs.
#}
{% macro churn_stop_on_problem() %}
    {% if churn_is_running() and not flags.EMPTY and 'problem' in run_query('select * from ' ~ this ~ ' limit 0').column_names %}
        {% set problem = run_query('select min(problem) from ' ~ this).rows[0][0] %}
        {% if problem is not none %}
            {{ churn_fail(problem) }}
        {% endif %}
    {% endif %}
{% endmacro %}
