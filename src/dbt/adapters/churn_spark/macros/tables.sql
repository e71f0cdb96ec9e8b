{# A host project's own tables are built as dbt-spark builds them. #}
{% materialization table, adapter='churn_spark', supported_languages=['sql', 'python'] %}
    {% if model.package_name == 'churn_bandit' %}
        {{ return(churn_bandit.materialization_churn_published_table_default()) }}
    {% endif %}
    {{ return(dbt.materialization_table_spark()) }}
{% endmaterialization %}
