{# Windows are half-open, [start, end), and month ends clamp: a month before 31 March is 28 February. #}

{% macro churn_window() -%}
    {% set days = churn_setting('window_days') %}
    {{ return("interval '" ~ (days ~ ' day' if days else churn_setting('window_months') ~ ' month') ~ "'") }}
{%- endmacro %}


{% macro churn_window_length_in_days() %}
    {{ return(churn_setting('window_days') or churn_setting('window_months') * 365.25 / 12) }}
{% endmacro %}


{# The first day of the window that looks back from a date. #}
{% macro churn_window_start(date) -%}
    cast({{ date }} - {{ churn_window() }} as date)
{%- endmacro %}


{# The day after the window that opens on a date. #}
{% macro churn_window_end(date) -%}
    cast({{ date }} + {{ churn_window() }} as date)
{%- endmacro %}


{# Trends compare the last month with the window, or the last quarter of a window that short. #}
{% macro churn_recent_start(date) -%}
    {% set days = churn_window_length_in_days() %}
    {% set recent = '1 month' if days > 31 else [(days / 4) | int, 1] | max ~ ' day' %}
    {{ return('cast(' ~ date ~ " - interval '" ~ recent ~ "' as date)") }}
{%- endmacro %}


{# Past reference dates are a month apart, or a window if that is shorter. #}
{% macro churn_steps_before(date, steps) -%}
    {% set step = churn_window() if churn_window_length_in_days() <= 31 else "interval '1 month'" %}
    {{ return('cast(' ~ date ~ ' - ' ~ steps ~ ' * ' ~ step ~ ' as date)') }}
{%- endmacro %}


{# In UTC, so that no machine's time zone moves a result. #}
{% macro churn_today() -%}
    cast('{{ run_started_at.strftime("%Y-%m-%d") }}' as date)
{%- endmacro %}


{% macro churn_ratio(numerator, denominator) -%}
    case when {{ denominator }} > 0 then cast({{ numerator }} as double precision) / cast({{ denominator }} as double precision) end
{%- endmacro %}


{# The first day on which a customer decided on this date may be decided on again. #}
{% macro churn_cooldown_end(date) -%}
    {% set days = churn_setting('cooldown_days') %}
    {{ return(churn_window_end(date) if days is none else '(' ~ date ~ ' + ' ~ days ~ ')') }}
{%- endmacro %}


{% macro churn_belongs_to_round(moment, round_date) -%}
    ({{ moment }} >= {{ round_date }} and {{ moment }} < {{ round_date }} + {{ churn_setting('delivery_days') }} + 1)
{%- endmacro %}


{# Earlier than any window. #}
{% macro churn_never() -%}
    cast('0001-01-01' as date)
{%- endmacro %}
