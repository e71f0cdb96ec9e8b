{% test churn_holds(model, condition) %}
    select * from {{ model }} where ({{ condition }}) is not true
{% endtest %}
