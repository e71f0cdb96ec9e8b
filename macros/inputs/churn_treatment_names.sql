{# Names of treatments and event types match whatever their case and spacing. #}
{% macro churn_name_key(text) -%}
    lower({{ churn_replace_matches('replace(' ~ text ~ ", chr(160), ' ')", '\\s+', ' ') }})
{%- endmacro %}


{% macro churn_current_name(treatment) -%}
    {% set renames = [] %}
    {% for old, new in churn_setting('renamed_treatments').items() %}
        {% do renames.append('when ' ~ churn_name_key(churn_text(old | trim)) ~ ' then ' ~ churn_text(new | trim)) %}
    {% endfor %}
    {{ return('case ' ~ churn_name_key(treatment) ~ ' ' ~ renames | join(' ') ~ ' else ' ~ treatment ~ ' end' if renames else treatment) }}
{%- endmacro %}


{# The arm_probabilities of logged rows, with each key under today's name. Control's key comes first. #}
{% macro churn_with_current_names(arm_probabilities, rows) -%}
    {% set renamed = namespace(sql=arm_probabilities, names=[]) %}
    {% if execute and churn_setting('renamed_treatments') %}
        {% for logged in run_query('select min(arm_probabilities) from (' ~ rows ~ ') as logged group by reference_date, issue_number').rows %}
            {% do renamed.names.extend((fromjson(logged[0]) | list)[1:]) %}
        {% endfor %}
    {% endif %}
    {% for name in renamed.names | unique(case_sensitive=true) %}
        {% for old, new in churn_setting('renamed_treatments').items() if (old | lower).split() == (name | lower).split() %}
            {% set renamed.sql = 'replace(' ~ renamed.sql ~ ', ' ~ churn_text(', ' ~ tojson(name) ~ ': ')
                ~ ', ' ~ churn_text(', ' ~ tojson(new | trim) ~ ': ') ~ ')' %}
        {% endfor %}
    {% endfor %}
    {{ return(renamed.sql) }}
{%- endmacro %}
