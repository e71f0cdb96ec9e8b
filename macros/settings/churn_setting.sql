{# Every setting, less its `churn_` prefix. A number's `within` is its allowed range. #}
{% macro churn_setting_definitions() %}
    {{ return({
        'inputs': {'kind': 'mapping', 'default': {}},
        'columns': {'kind': 'mapping', 'default': {}},
        'csv_options': {'kind': 'mapping', 'default': {}},
        'reference_date': {'kind': 'date', 'default': none},
        'timezone': {'kind': 'time zone', 'default': 'UTC'},
        'window_months': {'kind': 'whole number', 'default': 4, 'within': [1, 36]},
        'window_days': {'kind': 'whole number', 'default': none, 'within': [1, 1096]},
        'active_amount': {'kind': 'number', 'default': 30, 'within': [0, none]},
        'purchase_events': {'kind': 'list', 'default': ['buy_order']},
        'control_treatment': {'kind': 'name', 'default': 'control'},
        'renamed_treatments': {'kind': 'mapping', 'default': {}},
        'same_treatments': {'kind': 'mapping', 'default': {}},
        'feature_columns': {'kind': 'list', 'default': []},
        'customer_attributes': {'kind': 'list', 'default': []},
        'end_reasons': {'kind': 'mapping', 'default': {}},
        'margin_rate': {'kind': 'number', 'default': 0.3 if churn_is_demo() else none, 'within': [0, 1]},
        'default_value': {'kind': 'number', 'default': none, 'within': [0, none]},
        'annual_discount': {'kind': 'number', 'default': 0.1, 'within': [0, 1]},
        'budget': {'kind': 'number', 'default': none, 'within': [0, none]},
        'exploration_rate': {'kind': 'number', 'default': 0.05, 'within': [0, 1]},
        'holdout_rate': {'kind': 'number', 'default': 0.05, 'within': [0, 1]},
        'propensity_bounds': {'kind': 'bounds', 'default': none},
        'propensity_method': {'kind': 'name', 'default': 'clip', 'choices': ['clip', 'trim']},
        'cooldown_days': {'kind': 'whole number', 'default': none, 'within': [0, 3650]},
        'delivery_days': {'kind': 'whole number', 'default': 30, 'within': [0, 3650]},
        'issue': {'kind': 'boolean', 'default': false},
        'log_schema': {'kind': 'name', 'default': none},
        'seed': {'kind': 'whole number', 'default': 1, 'within': [0, 2147483647]},
    }) }}
{% endmacro %}


{# Parsing sees only defaults, so a bad value stops our models and not a whole project. #}
{% macro churn_setting(name) %}
    {% set definition = churn_setting_definitions()[name] %}
    {% set value = var('churn_' ~ name, none) %}
    {% if value is none or not execute %}
        {{ return(definition.default) }}
    {% endif %}
    {{ return(churn_checked_setting('churn_' ~ name, value, definition)) }}
{% endmacro %}


{% macro churn_is_demo() %}
    {{ return(project_name == 'churn_bandit' and not var('churn_inputs', none)) }}
{% endmacro %}


{# Unlike other settings, the inputs are needed while parsing: they make the lineage. #}
{% macro churn_inputs() %}
    {% if churn_is_demo() %}
        {{ return({
            'events': 'churn_demo_events',
            'products': 'churn_demo_products',
            'contacts': 'churn_demo_contacts',
            'treatments': 'churn_demo_treatments',
        }) }}
    {% endif %}
    {% set inputs = var('churn_inputs', none) %}
    {{ return(inputs if inputs is mapping else {}) }}
{% endmacro %}


{% macro churn_has_input(name) %}
    {{ return(churn_inputs().get(name) is not none) }}
{% endmacro %}


{% macro churn_limits() %}
    {{ return({'treatments': 50, 'features': 300, 'reference_dates': 48, 'risk_rows': 120000, 'uplift_rows': 300000}) }}
{% endmacro %}
