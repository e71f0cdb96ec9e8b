{# Must equal the Python library's version; a run checks that it does. #}
{% macro churn_version() %}
    {{ return('0.2.0') }}
{% endmacro %}
