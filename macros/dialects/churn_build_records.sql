{# Keeps the run and the settings that built this model, as part of building it. #}
{% macro churn_record_settings() %}
    {% do adapter.dispatch('churn_record_settings', 'churn_bandit')() if churn_is_running() %}
{% endmacro %}

{% macro default__churn_record_settings() %}
    {% set record = churn_build_record(this) %}
    {% set table, text = churn_records(graph.nodes['model.churn_bandit.churn_settings']), dbt.type_string() %}
    {% set columns = {'model': text, 'built_in': text, 'settings': text} %}
    {% if not record %}
        {{ return('') }}
    {% elif 'model.churn_bandit.churn_settings' in selected_resources and model.name != 'churn_settings' or churn_column_names(table) %}
        {{ churn_delete(table, 'model = ' ~ churn_text(model.name)) }}
    {% elif model.name in ['churn_settings', 'churn_round'] %}
        {{ churn_add_columns(table, columns) }}
    {% else %}
        {{ return('') }}
    {% endif %}
    {{ churn_insert(table, columns, 'values ' ~ churn_texts([model.name, record.built_in, record.settings])) }}
{% endmacro %}

{# It went in with the table's commit. #}
{% macro spark__churn_record_settings() %}{% endmacro %}


{# Those records by the name of each model that has one, here or, failing that, where --defer points. #}
{% macro churn_recorded(names) %}
    {{ return(adapter.dispatch('churn_recorded', 'churn_bandit')(names) if execute and names else {}) }}
{% endmacro %}

{% macro default__churn_recorded(names) %}
    {% set settings, records = graph.nodes['model.churn_bandit.churn_settings'], {} %}
    {% for place in [settings.get('defer_relation'), settings] if place and churn_column_names(churn_records(place)) %}
        {% for name, built_in, stored in run_query('select model, built_in, settings from ' ~ churn_records(place)).rows if name in names %}
            {% do records.update({name: {'built_in': built_in, 'settings': stored}}) %}
        {% endfor %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}

{% macro churn_spark__churn_recorded(names) %}
    {% set records = {} %}
    {% for name in names %}
        {% set table = churn_built_relation(name) %}
        {% set record = adapter.build_record(table.schema, table.identifier) if table %}
        {% do records.update({name: record}) if record %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}


{% macro churn_records(place) %}
    {{ return(api.Relation.create(database=place.database, schema=place.schema, identifier='churn_built_with')) }}
{% endmacro %}
