{# In days: a silence this short hardly moves a window's features or outcome. #}
{% macro churn_harmless_silence() %}
    {{ return(churn_setting('longest_silence_days') or churn_window_length_in_days() / 10) }}
{% endmacro %}


{# Null for a feed with too few rows to judge. #}
{% macro churn_is_too_silent(feed, days) -%}
    ({{ days }} > {{ feed }}.longest_silence_days and {{ days }} > {{ churn_harmless_silence() }})
{%- endmacro %}


{% macro churn_overlaps_gap(gap, first_day, day_after) -%}
    ({{ churn_days_between(
        'greatest(' ~ gap ~ '.starts_on, cast(' ~ first_day ~ ' as date))',
        'least(' ~ gap ~ '.ends_before, cast(' ~ day_after ~ ' as date))'
    ) }} > {{ churn_harmless_silence() }})
{%- endmacro %}


{# Whether rows are missing from these days, so that silence there says nothing about a customer. #}
{% macro churn_has_gap(first_day, day_after) -%}
    exists (
        select 1 from {{ ref('churn_bandit', 'churn_feed_gaps').render() }} as gaps
        where {{ churn_overlaps_gap('gaps', first_day, day_after) }}
    )
{%- endmacro %}


{% macro churn_has_gap_around(date) -%}
    {{ churn_has_gap(churn_window_start(date), churn_window_end(date)) }}
{%- endmacro %}


{# A problem for each feed that has been silent for too long by this date. #}
{% macro churn_stale_feeds(date) %}
    select
        'The ' || feeds.feed || ' end on ' || (feeds.ends_before - 1) || ' but the data should reach '
        || ({{ date }} - 1) || ', so that feed has stopped loading: load the missing rows, set churn_reference_date to '
        || feeds.ends_before || ' to decide as of then, or set churn_longest_silence_days if the silence is real.' as problem
    from {{ ref('churn_bandit', 'churn_feeds').render() }} as feeds
    cross join {{ ref('churn_bandit', 'churn_run').render() }} as run
    cross join {{ ref('churn_bandit', 'churn_billing_lag').render() }} as billing
    where
        {{ churn_is_too_silent('feeds', churn_days_between('feeds.ends_before', date)) }}
        and (feeds.feed <> 'subscription starts' or billing.is_lagging)
{% endmacro %}
