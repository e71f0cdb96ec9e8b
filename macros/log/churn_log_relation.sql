{# The log is read before its model runs, so it is found through the graph and not with ref. #}
{% macro churn_log_relation(own=false) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% set node = graph.nodes['model.churn_bandit.churn_assignment_log'] %}
    {% set schema = node.schema if own else churn_setting('log_schema') or node.schema %}
    {{ return(api.Relation.create(database=node.database, schema=schema, identifier=node.alias, type='table')) }}
{% endmacro %}


{# Format version 1. Later formats may only add columns, or ship a tested migration. #}
{% macro churn_log_columns() %}
    {{ return({
        'customer_id': 'text',
        'reference_date': 'date',
        'treatment': 'text',
        'reason': 'text',
        'priority': 'integer',
        'sampled_uplift': 'double precision',
        'expected_uplift': 'double precision',
        'expected_cost': 'double precision',
        'expected_net_value': 'double precision',
        'assignment_probability': 'double precision',
        'arm_probabilities': 'text',
        'is_holdout': 'boolean',
        'is_resting': 'boolean',
        'control_rest_probability': 'double precision',
        'lifetime_value': 'double precision',
        'window_revenue': 'double precision',
        'marginal_value_of_budget': 'double precision',
        'is_issued': 'boolean',
        'issued_at': 'timestamp',
        'settings': 'text',
        'product_version': 'text',
        'format_version': 'integer',
        'is_demo': 'boolean',
    }) }}
{% endmacro %}


{% macro churn_empty_log() %}
    select
    {% for name, type in churn_log_columns().items() %}
        cast(null as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
    where false
{% endmacro %}


{# Every issued row: none before the first run, and never the demo's beside a user's. #}
{% macro churn_issued_rows() %}
    {% set log = churn_log_relation() %}
    {% if churn_column_names(log) %}
        select * from {{ log }} where is_demo = {{ churn_is_demo() }}
    {% else %}
        {% if churn_is_running() and churn_setting('log_schema') and not churn_setting('issue') %}
            {{ churn_fail('There is no log at ' ~ log ~ ': correct churn_log_schema, or build there first.') }}
        {% endif %}
        {{ churn_empty_log() }}
    {% endif %}
{% endmacro %}


{% macro churn_announce_round() %}
    {% if execute %}
        {% set date, is_issued, treated, cost = run_query(
            'select cast(min(reference_date) as text), bool_or(is_issued), count(priority), sum(expected_cost) from ' ~ this
        ).rows[0] %}
        {% set summary = treated ~ ' customers treated at an expected cost of ' ~ '%.2f' | format(cost) %}
        {{ log(
            'The round of ' ~ date ~ ' is issued, so churn_assignments holds the issued rows whatever the settings: ' ~ summary
            if is_issued else 'Preview for ' ~ date ~ ', nothing recorded: ' ~ summary, info=true
        ) }}
    {% endif %}
{% endmacro %}


{# The columns that a preview and the log have in common. #}
{% macro churn_assignment_columns(relation) -%}
    {% set names = churn_log_columns() | list %}
    {{ return(relation ~ '.' ~ names[:names.index('is_issued')] | join(', ' ~ relation ~ '.')) }}
{%- endmacro %}
