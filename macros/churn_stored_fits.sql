{# Stops unless a stored fit suits this run. Where the data lives, its date and the seed may differ. #}
{% macro churn_check_fit(name) %}
    {% set remedy = ': build again with tag:churn_train.' %}
    {% set fit, today = churn_built_relation(name), churn_settings_at('train').reference_date %}
    {% set stored = run_query('select distinct settings, features, trained_until from ' ~ fit).rows if fit else [] %}
    {% if not fit or (name != 'churn_uplift_fit' and not stored) %}
        {{ churn_fail('There is no stored fit' ~ remedy) }}
    {% endif %}
    {% set free = '(inputs|csv_options)\\..*|columns\\.(candidates\\..*|customers\\.lifetime_value)|reference_date|seed|delivery_days|' %}
    {% for settings, features, trained_until in stored %}
        {% set difference = churn_differing_setting(settings, 'train', free ~ churn_reread_settings()) %}
        {% set unshared = set(fromjson(features)).symmetric_difference(churn_feature_names(churn_built_relation('churn_current_features'))) | sort %}
        {% if difference %}
            {{ churn_fail('The stored fit was made ' ~ difference ~ remedy) }}
        {% elif unshared %}
            {{ churn_fail('The stored fit has other features than this run, such as ' ~ unshared[0].removeprefix('feature__') ~ remedy) }}
        {% elif trained_until and trained_until | string > today %}
            {{ churn_fail('The stored fit learnt from data up to ' ~ trained_until ~ ', after the reference date ' ~ today ~ remedy) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro churn_check_scores(scored) %}
    {{ churn_check_settings() if 'model.churn_bandit.churn_settings' not in selected_resources }}
    {% if churn_is_running() and not flags.EMPTY %}
        {% set stored = run_query('select settings from ' ~ scored).rows if churn_column_names(scored) %}
        {% set difference = churn_differing_setting(stored[0][0], 'score', churn_reread_settings()) if stored %}
        {% if not stored %}
            {{ churn_fail('There are no stored scores to decide from: build the whole project first.') }}
        {% elif difference %}
            {{ churn_fail('The stored scores were made ' ~ difference ~ ': give the same vars, or score again with --exclude tag:churn_train.') }}
        {% endif %}
    {% endif %}
{% endmacro %}


{# What a preview was made from: the settings, and the very builds of the scores. #}
{% macro churn_round_basis() %}
    {% set builds = churn_recorded(['churn_scores', 'churn_customer_values', 'churn_uplift_posteriors']) | dictsort | map('last') | map(attribute='built_in') %}
    {{ return(tojson([churn_flat_settings(churn_settings_at('decide'), churn_reread_settings()), builds | list], sort_keys=true)) }}
{% endmacro %}
