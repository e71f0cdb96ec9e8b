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


{# From the run's clock and churn_timezone, so that no machine's or server's zone moves a result. #}
{% macro churn_local_now() -%}
    cast('{{ run_started_at.astimezone(modules.pytz.timezone(churn_setting("timezone"))).strftime("%Y-%m-%d %H:%M:%S") }}' as timestamp)
{%- endmacro %}


{% macro churn_utc_now() -%}
    cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S") }}' as timestamp)
{%- endmacro %}


{% macro churn_today() -%}
    cast({{ churn_local_now() }} as date)
{%- endmacro %}


{% macro churn_numbers(first, last, name) -%}
    select cast(generated_number + {{ first - 1 }} as integer) as {{ name }}
    from ({{ dbt.generate_series(last - first + 1) }}) as numbers
{%- endmacro %}


{% macro churn_ratio(numerator, denominator) -%}
    case when {{ denominator }} > 0 then cast({{ numerator }} as {{ churn_double() }}) / cast({{ denominator }} as {{ churn_double() }}) end
{%- endmacro %}


{# The first day on which a customer decided on this date may be decided on again. #}
{% macro churn_cooldown_end(date) -%}
    {% set days = churn_setting('cooldown_days') %}
    {{ return(churn_window_end(date) if days is none else '(' ~ date ~ ' + ' ~ days ~ ')') }}
{%- endmacro %}


{# Whether a contact with a customer on this day is part of the decision in a row of churn_earlier_rounds. #}
{% macro churn_belongs_to_round(customer_id, day, round) -%}
    {{ round }}.is_resting
    and {{ round }}.customer_id = {{ customer_id }}
    and {{ day }} between {{ round }}.reference_date and {{ churn_send_by(round ~ '.reference_date') }}
{%- endmacro %}


{# Whether the windows before and after a date both lie inside the data. #}
{% macro churn_is_within_data(date, run) -%}
    ({{ churn_window_start(date) }} >= {{ run }}.data_start and {{ churn_window_end(date) }} <= {{ run }}.known_until)
{%- endmacro %}


{# Earlier than any window. #}
{% macro churn_never() -%}
    cast('0001-01-01' as date)
{%- endmacro %}


{# The day after the last that a run uses. A prepared table has only its rows' dates to go by. #}
{% macro churn_data_until(run) -%}
    case
        when {{ run }}.data_start is null
            then (select max(reference_date) + 1 from {{ ref('churn_bandit', 'churn_observations') }})
        else least({{ run }}.reference_date, {{ run }}.data_end)
    end
{%- endmacro %}
