{# How each feature is spoken of, by its name. Those of the user's that are not here go by their names. #}
{% macro churn_labelled_features() %}
    {% set windowed, labelled = churn_window_features(), {} %}
    {% for name in churn_setting('feature_columns') + churn_setting('customer_attributes') %}
        {% set words = modules.re.sub('([a-z])([A-Z])', '\\1 \\2', name | string) %}
        {% do labelled.update({churn_feature_column(name)[9:]: {'label': churn_snake_case(words) | replace('_', ' '), 'is_count': false}}) %}
    {% endfor %}
    {% if not churn_has_input('observations') %}
        {% for feature in windowed + churn_lifetime_features() + churn_subscription_features() + churn_contact_features() %}
            {% do labelled.update({feature.name: feature}) %}
        {% endfor %}
        {% for feature in windowed %}
            {% do labelled.update({feature.name ~ '_trend': {
                'label': 'recent share of ' ~ feature.label, 'missing': 'no ' ~ feature.label, 'is_count': false, 'is_obscure': true,
            }}) %}
        {% endfor %}
    {% endif %}
    {{ return(labelled) }}
{% endmacro %}
