{#
    No partial run uses stale settings. Each model records the settings of its
    stage and those before it, and stops if a parent that this run does not build has other ones.
#}

{% macro churn_stages() %}
    {{ return(['staging', 'inputs', 'timeline', 'train', 'score', 'decide']) }}
{% endmacro %}


{# A result in evidence has the stage of the latest model that it reads. #}
{% macro churn_stage_of(node) %}
    {% set folder = 'staging' if node.fqn[-2] in ['staging', 'demo'] else node.fqn[1] %}
    {% if 'churn_train' in node.tags or folder != 'evidence' %}
        {{ return('train' if 'churn_train' in node.tags else folder) }}
    {% endif %}
    {% set ranks = [churn_stages().index('timeline')] %}
    {% for id in node.depends_on.nodes if id.startswith('model.churn_bandit.churn_') %}
        {% do ranks.append(churn_stages().index(churn_stage_of(graph.nodes[id]))) %}
    {% endfor %}
    {{ return(churn_stages()[ranks | max]) }}
{% endmacro %}


{% macro churn_settings_at(stage, run=none) %}
    {% set stages = churn_stages()[:churn_stages().index(stage) + 1] %}
    {% set settings = {'is_demo': churn_is_demo(), 'is_dry_run': churn_is_dry_run(), 'version': churn_version()} %}
    {% for name, definition in churn_setting_definitions().items() if definition.stage in stages %}
        {% do settings.update({name: churn_setting(name)}) %}
    {% endfor %}
    {# Scoring draws nothing, so another seed needs no new scores. #}
    {% do settings.pop('seed') if stage == 'score' %}
    {% if stage != 'staging' and not settings.reference_date and churn_is_running() and not flags.EMPTY %}
        {% set run = run or churn_built_relation('churn_run') %}
        {% do settings.update(reference_date=run_query('select max(data_end) from ' ~ run).rows[0][0] | string) if run %}
    {% endif %}
    {{ return(settings) }}
{% endmacro %}


{# The select list by which a Python model gets its settings. #}
{% macro churn_settings_columns(stage) -%}
    {% set ours = [] %}
    {% for name in churn_setting_definitions() %}
        {% do ours.append('churn_' ~ name) %}
    {% endfor %}
    {% set var_names = {'given': (invocation_args_dict.get('vars') or {}) | map('string') | list, 'ours': ours} %}
    cast({{ churn_text(tojson(churn_settings_at(stage), sort_keys=true)) }} as {{ dbt.type_string() }}) as settings,
    cast({{ churn_text(tojson(var_names)) }} as {{ dbt.type_string() }}) as var_names,
    cast({{ churn_text(churn_version()) }} as {{ dbt.type_string() }}) as product_version,
    cast({{ churn_window_length_in_days() / 365.25 }} as {{ churn_double() }}) as window_years
{%- endmacro %}


{# Settings by their full names, such as inputs.events, less those that match `ignoring`. #}
{% macro churn_flat_settings(settings, ignoring, prefix='') %}
    {% set flat = {} %}
    {% for name, value in fromjson(tojson(settings)).items() if not modules.re.fullmatch(ignoring, prefix ~ name) %}
        {% do flat.update(churn_flat_settings(value, ignoring, prefix ~ name ~ '.') if value is mapping else {prefix ~ name: value}) %}
    {% endfor %}
    {{ return(flat) }}
{% endmacro %}


{# The decide stage reads consent, the catalogue and contacts afresh, wherever they are now. #}
{% macro churn_reread_settings() %}
    {{ return('(inputs|csv_options)\\.(customers|eligibility|treatments|contacts)|columns\\.(eligibility|treatments)'
        ~ '|columns\\.customers\\.(is_contactable|is_deleted|valid_to)') }}
{% endmacro %}


{# How stored settings differ from this run's, as the middle of a sentence; none if they do not. #}
{% macro churn_differing_setting(stored, stage, ignoring) %}
    {% set ignoring = ignoring ~ ('|is_dry_run' if churn_is_dry_run() else '') %}
    {% set before, now = churn_flat_settings(fromjson(stored), ignoring), churn_flat_settings(churn_settings_at(stage), ignoring) %}
    {% for name in (before | list + now | list) | sort if before.get(name) != now.get(name) %}
        {{ return({
            'is_dry_run': 'under --sample or --empty',
            'is_demo': 'on other data',
            'version': 'by version ' ~ before.version ~ ' but this run has ' ~ now.version,
        }.get(name, 'with churn_' ~ name ~ ' ' ~ tojson(before.get(name)) ~ ' but this run has ' ~ tojson(now.get(name)))) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# Where one of our tables is read from: this target or, under --defer, the other. None if neither has it. #}
{% macro churn_built_relation(model_name, identifier=none) %}
    {% set node = graph.nodes['model.churn_bandit.' ~ model_name] %}
    {% for place in [node, node.get('defer_relation')] if place %}
        {% set relation = adapter.get_relation(place.database, place.schema, identifier or place.alias) %}
        {{ return(relation) if relation }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# `built` is where this model's new rows are. #}
{% macro churn_build_record(built) %}
    {% set stage = churn_stage_of(model) if churn_is_running() %}
    {% set settings = churn_settings_at(stage, built if model.name == 'churn_run') if stage in churn_stages() %}
    {{ return({'built_in': invocation_id, 'settings': tojson(settings, sort_keys=true)} if settings else none) }}
{% endmacro %}


{# The log and the send list hold what was issued, whatever the settings. A fit has a check of its own. #}
{% macro churn_require_current_parents() %}
    {% if not churn_is_running() or flags.EMPTY or model.name in ['churn_assignment_log', 'churn_issued_assignments'] %}
        {{ return('') }}
    {% endif %}
    {% set own_stage, unbuilt = churn_stage_of(model), {} %}
    {% for id in model.depends_on.nodes | sort if id.startswith('model.churn_bandit.') and id != churn_log_node().unique_id %}
        {% set parent = graph.nodes[id] %}
        {% if 'churn_train' in parent.tags and 'churn_train' not in model.tags %}
            {% do churn_check_fit(parent.name) if parent.name.endswith('_fit') %}
        {% elif id not in selected_resources %}
            {% do unbuilt.update({parent.name: churn_stage_of(parent)}) %}
        {% endif %}
    {% endfor %}
    {% set records = churn_recorded(unbuilt | list) %}
    {% for name, stage in unbuilt.items() if name in records %}
        {% set difference = churn_differing_setting(records[name].settings, stage, churn_reread_settings() if own_stage == 'decide' != stage else '') %}
        {% if difference %}
            {{ churn_fail(name ~ ' was built ' ~ difference ~ ': give the same vars, or build it too, as -s +' ~ model.name ~ ' does.') }}
        {% endif %}
    {% endfor %}
{% endmacro %}
