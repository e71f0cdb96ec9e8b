{% macro churn_fail(message) %}
    {{ exceptions.raise_compiler_error(message) }}
{% endmacro %}


{# False while parsing, linting and generating docs, when upstream tables need not exist. #}
{% macro churn_is_running() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry']) }}
{% endmacro %}


{# Stops with the first `problem` that a query or table holds. Nothing downstream then runs. #}
{% macro churn_stop_on_problem(rows) %}
    {% set problem = run_query('select min(problem) from ' ~ rows).rows[0][0] if churn_is_running() and not flags.EMPTY %}
    {{ churn_fail(problem) if problem else '' }}
{% endmacro %}
