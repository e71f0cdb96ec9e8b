{# The columns of observations, with one outcome: `retained`, or `churned` turned into it. #}
{% macro churn_observation_columns(source, columns) %}
    {% set by_name, mapped = dict(zip(columns | map(attribute='ours'), columns)), churn_setting('columns').get('observations', {}) %}
    {% set found = {} %}
    {% for ours in ['retained', 'churned', 'treatment', 'probability'] if source %}
        {% do found.update({ours: churn_find_columns('observations', by_name[ours], source)}) %}
    {% endfor %}
    {% set outcome = 'churned' if found.churned and (mapped.churned or not found.retained) else 'retained' %}
    {% set kept = columns | rejectattr('ours', 'in', ['retained', 'churned'] | reject('eq', outcome) | list) | list %}
    {% if source %}
        {{ churn_check_outcome(source, outcome, found[outcome], mapped) }}
        {% if not found.treatment and (found.probability or var('churn_control_treatment', none) is not none) %}
            {{ churn_fail('The observations input has no column treatment: name the right one in churn_columns.observations.treatment.') }}
        {% endif %}
        {% for ours in [outcome, 'treatment'] %}
            {% for feature in churn_setting('feature_columns') if found[ours] and churn_column_key(feature) == churn_column_key(found[ours][0]) %}
                {{ churn_fail(feature ~ ' is the ' ~ ours ~ ' column, so it cannot be a feature: remove it from the list.') }}
            {% endfor %}
        {% endfor %}
        {{ churn_refuse_unread_consent(source) if not churn_has_input('customers') and not churn_has_input('candidates') }}
        {{ churn_refuse_unlisted_features(source, kept) if var('churn_feature_columns', none) is none }}
    {% endif %}
    {% do by_name[outcome].update(ours='retained', is_negated=outcome == 'churned') %}
    {{ return(kept) }}
{% endmacro %}


{# Mapped the wrong way round, every risk and effect would be its own opposite. #}
{% macro churn_check_outcome(source, outcome, names, mapped) %}
    {% set opposite = 'retained' if outcome == 'churned' else 'churned' %}
    {% if not names %}
        {{ churn_fail('The observations input has no column retained or churned (it has ' ~ (source.types | list)[:30] | join(', ')
            ~ '): name the right one in churn_columns.observations.retained or churn_columns.observations.churned.') }}
    {% elif names | length > 1 or (mapped.retained and mapped.churned) %}
        {{ churn_fail('The observations input has more than one outcome: name just one, as retained or churned in churn_columns.observations.') }}
    {% endif %}
    {% set words = modules.re.sub('([a-z])([A-Z])', '\\1 \\2', names[0] | string) | lower | replace('_', ' ') %}
    {% set says_left = modules.re.search('churn|cancel|attrit|unsubscr|terminat|\\b(exit|laps|left|leave|lost|quit|inactive|closed|drop|gone|defect)', words) is not none %}
    {% set says_stayed = modules.re.search('retain|retention|renew|surviv|\\b(stay|active|kept)', words) is not none %}
    {% set is_negated = modules.re.search('\\b(no|non|not|never|didnt)(\\b|churn)', words) is not none %}
    {% if says_left != says_stayed and (says_left != is_negated) != (outcome == 'churned') %}
        {{ churn_fail('churn_columns.observations maps ' ~ names[0] ~ ' to ' ~ outcome ~ ', but its name says the opposite: write '
            ~ opposite ~ ': ' ~ names[0] ~ ', or rename the column.') }}
    {% endif %}
{% endmacro %}


{% macro churn_refuse_unread_consent(source) %}
    {% set column = {'theirs': 'is_contactable', 'other_names': churn_other_names('candidates', 'is_contactable')} %}
    {% for name in churn_find_columns('observations', column, source) %}
        {{ churn_fail('The observations input has the column ' ~ name ~ ', but consent is read from customers or candidates: '
            ~ 'give this table as churn_inputs.customers too.') }}
    {% endfor %}
{% endmacro %}


{# Without its features, a targeted campaign would pass for a trial. With all columns, the outcome might leak. #}
{% macro churn_refuse_unlisted_features(source, columns) %}
    {% set others = churn_other_columns('observations', source, columns) %}
    {% if others %}
        {{ churn_fail('churn_feature_columns is not set: list the columns of observations that were known before the outcome and '
            ~ 'any treatment, from [' ~ others[:60] | join(', ') ~ '], or set it to [] for a plain A/B test.') }}
    {% endif %}
{% endmacro %}
