{# Hands the report its tables, as JSON in a log event. It only reads. #}
{% macro churn_report_tables() %}
    {% set assignments = ref('churn_bandit', 'churn_assignments') %}
    {% set run %}
        select
            min(reference_date) as reference_date,
            count(*) as customers,
            bool_or(is_issued) as is_issued,
            bool_or(reason = 'pilot') as is_pilot,
            (select bool_or(is_demo) from {{ ref('churn_bandit', 'churn_settings') }}) as is_demo,
            (select sum(churn_probability) from {{ ref('churn_bandit', 'churn_scores') }}) as expected_churners,
            exists (
                select 1 from {{ ref('churn_bandit', 'churn_diagnostics') }}
                where metric = 'share_estimated' and value > 0
            ) as has_estimated_propensities
        from {{ assignments }}
    {% endset %}
    {% set plan %}
        select
            treatment,
            count(*) as customers,
            sum(expected_cost) as cost,
            sum(expected_uplift) as saved,
            sum(expected_net_value) as net_value,
            mode() within group (order by segment) as segment
        from {{ assignments }}
        left join {{ ref('churn_bandit', 'churn_uplift_posteriors') }} using (customer_id, treatment)
        where priority is not null
        group by treatment
        order by net_value desc, treatment
    {% endset %}
    {% set left_alone %}
        select reason, count(*) as customers
        from {{ assignments }}
        where priority is null
        group by reason
        order by customers desc, reason
    {% endset %}

    {# Without its examples, which name customers. #}
    {% set quality = 'select input, issue, handling, row_count from ' ~ ref('churn_bandit', 'churn_data_quality') ~ ' order by 1, 2' %}

    {% set queries = {'run': run, 'plan': plan, 'left_alone': left_alone, 'data_quality': quality} %}
    {% for name in [
        'policy_values', 'treatment_effects', 'gain_curves', 'type_pickup', 'uplift_segments', 'uplift_drivers',
        'diagnostics', 'round_results', 'round_delivery', 'rates', 'feature_drift',
    ] %}
        {% do queries.update({name: 'select * from ' ~ ref('churn_bandit', 'churn_' ~ name) ~ ' order by 1, 2'}) %}
    {% endfor %}

    {% set tables = {} %}
    {% for name, query in queries.items() %}
        {% set table, rows = run_query(query), [] %}
        {% for row in table.rows %}
            {% set values = [] %}
            {% for value in row.values() %}
                {% do values.append(value if value is none or value is boolean else value | float if value is number else value | string) %}
            {% endfor %}
            {% do rows.append(values) %}
        {% endfor %}
        {% do tables.update({name: {'columns': table.column_names | list, 'rows': rows}}) %}
    {% endfor %}
    {{ log('churn_report_tables:' ~ tojson(tables)) }}
{% endmacro %}
