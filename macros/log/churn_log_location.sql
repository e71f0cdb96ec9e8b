{# The log is read before its model runs, so it is found through the graph and not with ref. #}
{% macro churn_log_node() %}
    {{ return(graph.nodes['model.churn_bandit.churn_assignment_log']) }}
{% endmacro %}


{# The three tables of the log in one schema, whether or not they exist. #}
{% macro churn_log_at(database, schema) %}
    {% set tables = {'schema': schema, 'place': (database ~ '.' ~ schema) | lower} %}
    {% for role, name in churn_log_table_names().items() %}
        {% do tables.update({role: api.Relation.create(database=database, schema=schema, identifier=name, type='table')}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{% macro churn_log_table_names() %}
    {{ return({'ledger': 'churn_bandit_ledger', 'erasures': 'churn_bandit_erasures', 'public_copy': churn_log_node().alias}) }}
{% endmacro %}


{% macro churn_own_log() %}
    {{ return(churn_log_at(churn_log_node().database, churn_log_node().schema)) }}
{% endmacro %}


{# The only log that this run writes to, or makes a send list from. #}
{% macro churn_named_log() %}
    {{ return(churn_log_at(churn_log_node().database, churn_setting('log_schema') or churn_log_node().schema)) }}
{% endmacro %}


{# Every log in the warehouse, by place, with the tables that it really has. A clone's views do not count. #}
{% macro churn_stored_logs() %}
    {% set logs = {} %}
    {% set names = churn_log_table_names() %}
    {% for database, schema, found in churn_find_tables(names.values(), having_column='format_version') %}
        {% for role, name in names.items() if name | lower == found | lower %}
            {% set tables = churn_log_at(database, schema) %}
            {% do logs.setdefault(tables.place, {'schema': schema}).update({role: tables[role]}) %}
        {% endfor %}
    {% endfor %}
    {{ return(logs) }}
{% endmacro %}


{% macro churn_places_with_rounds(logs, is_demo) %}
    {% set probes = [] %}
    {% for place, stored in logs.items() %}
        {% for table in [stored.ledger, stored.public_copy] | select %}
            {% do probes.append('(select ' ~ churn_text(place) ~ ' from ' ~ table ~ ' where is_demo = ' ~ is_demo ~ ' limit 1)') %}
        {% endfor %}
    {% endfor %}
    {{ return(run_query(probes | join(' union ')).columns[0].values() | sort if probes else []) }}
{% endmacro %}


{#
    The stored log with this programme's earlier rounds. A schema that has none never starts afresh
    by accident: a preview borrows the log that it defers to, or the only other one, and a write stops.
#}
{% macro churn_log_with_history(is_writing=false) %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set logs, named = churn_stored_logs(), churn_named_log() %}
    {% set is_named = churn_setting('log_schema') is not none %}
    {% if is_named and (named.place in logs or named.place == churn_own_log().place) %}
        {{ return(logs.get(named.place, {})) }}
    {% endif %}

    {% set places = churn_places_with_rounds(logs, churn_is_demo()) %}
    {% set deferred = churn_log_node().get('defer_relation') %}
    {% set deferred_place = churn_log_at(deferred.database, deferred.schema).place if deferred %}
    {% set is_writing = is_writing or churn_setting('issue') %}
    {% if not is_writing and not churn_is_running() %}
        {{ return(logs.get(named.place, {})) }}
    {% elif is_named and (places or not is_writing) %}
        {{ churn_fail('There is no log at ' ~ named.public_copy ~ ': correct churn_log_schema, or build there first.') }}
    {% elif named.place in places or not places %}
        {{ return(logs.get(named.place, {})) }}
    {% elif not is_writing and (deferred_place in places or places | length == 1) %}
        {{ return(dict(logs[deferred_place if deferred_place in places else places[0]], is_borrowed=true)) }}
    {% endif %}
    {% set schemas = [] %}
    {% for place in places %}
        {% do schemas.append(logs[place].schema) %}
    {% endfor %}
    {{ churn_fail('The schema ' ~ named.schema ~ ' has no rounds, but there are some in ' ~ schemas | join(' and ')
        ~ ': set churn_log_schema to ' ~ schemas | join(' or ') ~ ' to carry on from them, or to ' ~ named.schema
        ~ ' to start a separate programme.') }}
{% endmacro %}
