{# Stops unless the stored fits suit this run. Where the data lives, its date and the seed may differ. #}
{% macro churn_check_fits(fits, features) %}
    {% set remedy = ': build again with tag:churn_train.' %}
    {% set today = churn_settings_at('train').reference_date %}
    {% for fit in fits if churn_is_running() and not flags.EMPTY %}
        {% if not churn_column_names(fit) or (loop.first and not run_query('select 1 from ' ~ fit ~ ' limit 1').rows) %}
            {{ churn_fail('There is no stored fit' ~ remedy) }}
        {% endif %}
        {% for settings, stored_features, trained_until in run_query('select distinct settings, features, trained_until from ' ~ fit).rows %}
            {% set difference = churn_differing_setting(settings, 'train', '(inputs|csv_options)\\..*|reference_date|seed|' ~ churn_reread_settings()) %}
            {% set unshared = set(fromjson(stored_features)).symmetric_difference(churn_feature_names(features)) | sort %}
            {% if difference %}
                {{ churn_fail('The stored fit was made ' ~ difference ~ remedy) }}
            {% elif unshared %}
                {{ churn_fail('The stored fit has other features than this run, such as ' ~ unshared[0].removeprefix('feature__') ~ remedy) }}
            {% elif trained_until and trained_until | string > today %}
                {{ churn_fail('The stored fit learnt from data up to ' ~ trained_until ~ ', after the reference date ' ~ today ~ remedy) }}
            {% endif %}
        {% endfor %}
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
