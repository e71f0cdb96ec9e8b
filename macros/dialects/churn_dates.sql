{# Negative if `last` is the earlier. #}
{% macro churn_days_between(first, last) -%}
    {{ return(adapter.dispatch('churn_days_between', 'churn_bandit')('(' ~ first ~ ')', '(' ~ last ~ ')')) }}
{%- endmacro %}

{% macro default__churn_days_between(first, last) -%}
    {{ return('cast(' ~ dbt.datediff(first, last, 'day') | trim ~ ' as integer)') }}
{%- endmacro %}

{# dbt-spark's own macro repeats each date a dozen times, which slows planning. #}
{% macro spark__churn_days_between(first, last) -%}
    {{ return('datediff(' ~ last ~ ', ' ~ first ~ ')') }}
{%- endmacro %}


{# In churn_timezone, from a timestamp that has a zone or, if `is_utc`, has none and is in UTC. #}
{% macro churn_local_time(moment, is_utc=false) -%}
    {{ return(adapter.dispatch('churn_local_time', 'churn_bandit')(moment, is_utc, churn_text(churn_setting('timezone')))) }}
{%- endmacro %}

{% macro default__churn_local_time(moment, is_utc, zone) -%}
    ((({{ moment }}){{ " at time zone 'UTC'" if is_utc }}) at time zone {{ zone }})
{%- endmacro %}

{% macro spark__churn_local_time(moment, is_utc, zone) -%}
    from_utc_timestamp({{ moment }}, {{ zone }})
{%- endmacro %}


{% macro churn_median_moment(moment) -%}
    {{ adapter.dispatch('churn_median_moment', 'churn_bandit')(moment) }}
{%- endmacro %}

{% macro default__churn_median_moment(moment) -%}
    percentile_disc(0.5) within group (order by {{ moment }})
{%- endmacro %}

{% macro spark__churn_median_moment(moment) -%}
    timestamp_micros(cast(percentile_disc(0.5) within group (order by unix_micros({{ moment }})) as bigint))
{%- endmacro %}
