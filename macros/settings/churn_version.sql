{# Must equal the Python library's version; a run checks that it does. #}
{% macro churn_version() %}
    {{ return('0.1.0') }}
{% endmacro %}
