{# Every setting, less its `churn_` prefix, with the `stage` that first uses it. A number's `within` is its allowed range. #}
{% macro churn_setting_definitions() %}
    {{ return({
        'inputs': {'stage': 'staging', 'kind': 'mapping', 'default': {}},
        'columns': {'stage': 'staging', 'kind': 'mapping', 'default': {}},
        'csv_options': {'stage': 'staging', 'kind': 'mapping', 'default': {}},
        'timezone': {'stage': 'staging', 'kind': 'time zone', 'default': 'UTC'},
        'purchase_events': {'stage': 'staging', 'kind': 'list', 'default': ['buy_order']},
        'control_treatment': {'stage': 'staging', 'kind': 'name', 'default': 'control'},
        'renamed_treatments': {'stage': 'staging', 'kind': 'mapping', 'default': {}},
        'feature_columns': {'stage': 'staging', 'kind': 'list', 'default': []},
        'customer_attributes': {'stage': 'staging', 'kind': 'list', 'default': []},
        'end_reasons': {'stage': 'staging', 'kind': 'mapping', 'default': {}},
        'longest_silence_days': {'stage': 'staging', 'kind': 'whole number', 'default': none, 'within': [1, 3650]},
        'reference_date': {'stage': 'inputs', 'kind': 'date', 'default': none},
        'window_months': {'stage': 'inputs', 'kind': 'whole number', 'default': 4, 'within': [1, 36]},
        'window_days': {'stage': 'inputs', 'kind': 'whole number', 'default': none, 'within': [1, 1096]},
        'delivery_days': {'stage': 'inputs', 'kind': 'whole number', 'default': 30, 'within': [0, 3650]},
        'same_day_events': {'stage': 'inputs', 'kind': 'name', 'default': none, 'choices': ['before', 'after']},
        'active_amount': {'stage': 'timeline', 'kind': 'number', 'default': 30, 'within': [0, none]},
        'propensity_bounds': {'stage': 'train', 'kind': 'bounds', 'default': none},
        'propensity_method': {'stage': 'train', 'kind': 'name', 'default': 'clip', 'choices': ['clip', 'trim']},
        'seed': {'stage': 'train', 'kind': 'whole number', 'default': 1, 'within': [0, 2147483647]},
        'margin_rate': {'stage': 'score', 'kind': 'number', 'default': 0.3 if churn_is_demo() else none, 'within': [0, 1]},
        'default_value': {'stage': 'score', 'kind': 'number', 'default': none, 'within': [0, none]},
        'annual_discount': {'stage': 'score', 'kind': 'number', 'default': 0.1, 'within': [0, 1]},
        'budget': {'stage': 'decide', 'kind': 'number', 'default': 5000 if churn_is_demo() else none, 'within': [0, none]},
        'exploration_rate': {'stage': 'decide', 'kind': 'number', 'default': 0.05, 'within': [0, 1]},
        'learning_share': {'stage': 'decide', 'kind': 'number', 'default': 0.1, 'within': [0, 1]},
        'holdout_rate': {'stage': 'decide', 'kind': 'number', 'default': 0.05, 'within': [0, 1]},
        'cooldown_days': {'stage': 'decide', 'kind': 'whole number', 'default': none, 'within': [0, 3650]},
        'same_treatments': {'stage': 'decide', 'kind': 'mapping', 'default': {}},
        'issue': {'kind': 'boolean', 'default': false},
        'log_schema': {'kind': 'name', 'default': none},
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
            'treatments': 'churn_demo_catalogue',
        }) }}
    {% endif %}
    {% set inputs = var('churn_inputs', none) %}
    {{ return(inputs if inputs is mapping else {}) }}
{% endmacro %}


{% macro churn_has_input(name) %}
    {{ return(churn_inputs().get(name) is not none) }}
{% endmacro %}


{% macro churn_limits() %}
    {{ return({
        'treatments': 50,
        'features': 300,
        'reference_dates': 48,
        'risk_rows': 120000,
        'uplift_rows': 300000,
        'spend_rows': 40000,
        'persistence_rows': 100000,
        'round_rows': 50000,
        'pickup_rows': 100000,
        'season_rows': 8000,
        'later_windows': 12,
        'unsampled_days': 12,
        'controls_each': 4,
        'days_without_events': 13,
        'least_delivered': 0.02,
        'reloaded_rows': 20,
        'shared_id_multiple': 10,
        'shared_id_share': 0.01,
        'notice_days': 400,
    }) }}
{% endmacro %}
