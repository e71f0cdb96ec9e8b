{% macro churn_settings_in_force() %}
    {% set settings = {} %}
    {% for name in churn_setting_definitions() %}
        {% do settings.update({name: churn_setting(name)}) %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{# Under --empty and --sample, the user's own models hold only part of the data. #}
{% macro churn_is_dry_run() %}
    {{ return(true if flags.EMPTY or invocation_args_dict.get('sample') else false) }}
{% endmacro %}


{# A host project's config overrides ours. #}
{% macro churn_check_materialization(node) %}
    {% set kind = node.config.materialized %}
    {% if kind not in ['table', 'churn_refilled_table', 'churn_ledger_copy', 'churn_table_of_fresh_files', 'churn_published_table'] %}
        {{ churn_fail('Your dbt_project.yml materializes ' ~ node.name ~ ' as ' ~ kind ~ ', but it must be a table: '
            ~ 'add churn_bandit: {+materialized: table} under models.') }}
    {% endif %}
{% endmacro %}


{% macro churn_check_issuing() %}
    {% for name in ['reference_date', 'budget'] if var('churn_' ~ name, none) is none %}
        {{ churn_fail('churn_issue needs an explicit churn_reference_date and churn_budget, '
            ~ 'so that a retry is not a second round: set churn_' ~ name ~ '.') }}
    {% endfor %}
    {% if churn_is_dry_run() %}
        {{ churn_fail('A round cannot be issued from part of the data: drop churn_issue, or --sample and --empty.') }}
    {% endif %}
{% endmacro %}


{% macro churn_check_settings() %}
    {% if churn_is_running() %}
        {{ churn_require_adapter() }}
        {% for node in graph.nodes.values() if node.package_name == 'churn_bandit' and node.resource_type == 'model' %}
            {% do churn_check_materialization(node) if node.name.startswith('churn_') %}
        {% endfor %}
        {% set settings = churn_settings_in_force() %}
        {{ churn_check_inputs(settings) }}
        {{ churn_check_treatment_settings(settings) }}
        {{ churn_check_issuing() if settings.issue }}
        {% if adapter.quote('')[0] in settings.log_schema | string %}
            {{ churn_fail('churn_log_schema has a quote mark: give the bare name of the schema.') }}
        {% endif %}
        {% if churn_is_demo() and churn_own_log().place in churn_places_with_rounds(churn_stored_logs(), is_demo=false) %}
            {{ churn_fail('This schema has real rounds, and the demo would replace their send list and fits: '
                ~ 'give your churn_inputs, or build the demo in another warehouse.') }}
        {% endif %}
        {% set history = churn_log_with_history() %}
        {% if history.is_borrowed %}
            {{ log('This schema has no rounds, so the preview follows those in the schema ' ~ history.schema ~ '.', info=true) }}
        {% endif %}
        {% set shown = [] %}
        {% for name, value in settings.items() if value not in [none, [], {}] %}
            {% do shown.append('churn_' ~ name ~ '=' ~ value) %}
        {% endfor %}
        {{ log(('Simulated demo data. ' if churn_is_demo() else '') ~ 'Settings: ' ~ shown | join(', '), info=true) }}
    {% endif %}
{% endmacro %}


{% macro churn_check_inputs(settings) %}
    {% set known = churn_input_columns() | list %}
    {% for setting in ['inputs', 'columns', 'csv_options'] %}
        {% for name, value in settings[setting].items() %}
            {% set place = 'churn_' ~ setting ~ '.' ~ name %}
            {% if name not in known %}
                {{ churn_fail(place ~ ' is not an input: use one of ' ~ known | join(', ') ~ '.') }}
            {% elif setting == 'inputs' and value is not none and not churn_input_kind(value) %}
                {{ churn_fail(place ~ " is '" ~ value ~ "': give a model's name, source:name.table, "
                    ~ 'schema.table, or a path ending in .csv, .tsv, .txt (each perhaps with .gz) or .parquet.') }}
            {% elif setting != 'inputs' and value is not mapping %}
                {{ churn_fail(place ~ " is '" ~ value ~ "': set it to a mapping such as {name: value}.") }}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% if churn_has_input('observations') %}
        {% for name in ['events', 'subscriptions', 'contacts', 'features'] if churn_has_input(name) %}
            {{ churn_fail('churn_inputs has both observations and ' ~ name
                ~ ': keep either the prepared table or the log.') }}
        {% endfor %}
        {% if settings.customer_attributes %}
            {{ churn_fail('churn_customer_attributes applies to a log: add those columns to observations '
                ~ 'and list them in churn_feature_columns.') }}
        {% endif %}
    {% elif churn_has_input('candidates') %}
        {{ churn_fail('churn_inputs has candidates but no observations to learn from: add observations.') }}
    {% elif not churn_has_input('events') and not churn_has_input('subscriptions') %}
        {{ churn_fail('churn_inputs names no data: set churn_inputs.events or churn_inputs.subscriptions '
            ~ 'to your log, or churn_inputs.observations to a table of customers or of past decisions.') }}
    {% elif settings.customer_attributes and not churn_has_input('customers') %}
        {{ churn_fail('churn_customer_attributes is set but there is no such table: set churn_inputs.customers.') }}
    {% endif %}

    {% for reason, kind in settings.end_reasons.items() if kind not in churn_kinds() %}
        {{ churn_fail('churn_end_reasons.' ~ reason ~ " is '" ~ kind ~ "': write your end_reason first, then one of "
            ~ churn_kinds() | join(', ') ~ '.') }}
    {% endfor %}
{% endmacro %}


{% macro churn_check_treatment_settings(settings) %}
    {% set old_names = settings.renamed_treatments | map('lower') | map('trim') | list %}
    {% for old, new in settings.renamed_treatments.items()
        if (new is not string and new is not integer) or new | lower | trim in old_names %}
        {{ churn_fail('churn_renamed_treatments.' ~ old ~ " is '" ~ new ~ "': map each old name to the one in use today.") }}
    {% endfor %}
    {% for name, terms in settings.same_treatments.items()
        if terms is not mapping or terms | reject('in', ['cost_if_retained', 'discount_rate']) | list
        or terms.values() | reject('number') | list %}
        {{ churn_fail('churn_same_treatments.' ~ name ~ " is '" ~ terms ~ "': give its new terms, such as {discount_rate: 0.15}.") }}
    {% endfor %}
{% endmacro %}
