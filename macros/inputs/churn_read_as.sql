{% macro churn_sql_type(kind) %}
    {{ return(churn_type({
        'key': 'text',
        'name': 'text',
        'text': 'text',
        'feature': 'text',
        'number': 'double precision',
        'money': 'decimal(18, 4)',
        'boolean': 'boolean',
        'timestamp': 'timestamp',
        'date': 'date',
    }[kind])) }}
{% endmacro %}


{# A column as the kind that we need; null where it cannot be read as that. #}
{% macro churn_read_as(kind, column, column_type) %}
    {% set column_type = column_type | lower %}
    {% set is_number = modules.re.match('u?(tiny|small|big|huge)?int(eger|\\d+)?$|double|float|real|numeric|decimal', column_type) %}
    {% set text = churn_trimmed(column) %}
    {% set sql_type = churn_sql_type(kind) %}

    {% if kind == 'feature' and is_number %}
        cast({{ column }} as {{ churn_double() }})
    {% elif kind == 'feature' %}
        case lower({{ text }}) when 'true' then '1' when 'false' then '0' else {{ text }} end

    {% elif kind in ['key', 'name'] and 'int' in column_type %}
        cast({{ column }} as {{ dbt.type_string() }})
    {% elif kind in ['key', 'name'] %}
        {# A spreadsheet or a float column turns 17850 into 17850.0. #}
        {% set digits = 'case when ' ~ churn_matches(text, '\\d') ~ ' then cast(cast(' ~ text ~ ' as decimal(38, 6)) as ' ~ sql_type ~ ') end' if is_number else text %}
        {% set plain = churn_replace_matches(digits, '^(-?\\d+)\\.0+$', '$1') %}
        {% set raw = 'cast(' ~ column ~ ' as ' ~ sql_type ~ ')' %}
        {% if kind == 'key' %}
            case
                {# Most ids are plain already, and one test of that is the quickest way through. #}
                {{ 'when ' ~ churn_matches(raw, '^[\\w-]*[1-9][\\w-]*$') ~ ' then ' ~ raw if not is_number }}
                when not {{ churn_is_placeholder(text) }} then {{ plain }}
            end
        {% else %}
            {{ plain }}
        {% endif %}
    {% elif kind == 'text' %}
        {{ text }}

    {% elif kind in ['number', 'money'] and is_number %}
        case when {{ column }} between -1e14 and 1e14 then cast({{ column }} as {{ sql_type }}) end
    {% elif kind in ['number', 'money'] %}
        case when {{ churn_matches(text, '^[+-]?(\\d{1,14}(\\.\\d*)?|\\.\\d+)([eE](-\\d+|\\+?0?\\d))?$') }} then cast({{ text }} as {{ sql_type }}) end

    {% elif kind == 'boolean' %}
        case
            when {{ churn_matches('lower(' ~ text ~ ')', '^(true|t|yes|y|1([.,]0+)?)$') }} then true
            when {{ churn_matches('lower(' ~ text ~ ')', '^(false|f|no|n|0([.,]0+)?)$') }} then false
        end

    {% elif 'with time zone' in column_type or column_type == 'timestamptz' %}
        cast({{ churn_local_time(column) }} as {{ sql_type }})
    {% elif column_type.startswith('timestamp') or column_type.startswith('date') %}
        cast({{ column }} as {{ sql_type }})
    {% else %}
        {% set leap_day = '(\\d\\d(0[48]|[2468][048]|[13579][26])|2000)[-/]0?2[-/]29' %}
        {% set day = '^(\\d{4}[-/]((0?[1-9]|1[0-2])[-/](0?[1-9]|1\\d|2[0-8])|(0?[13-9]|1[0-2])[-/](29|30)|(0?[13578]|1[02])[-/]31)|' ~ leap_day ~ ')' %}
        {% set time = '[ T](([01]?\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?|24:00:00)' %}
        {# Spark cannot cast the midnight that ends a day. #}
        {% set dashed = 'replace(replace(' ~ text ~ ", '/', '-'), '24:00:00', '00:00:00')" %}
        {% set day_end = ' + case when ' ~ text ~ " like '%24:00:00%' then interval '24 hour' else interval '0 hour' end" %}
        {% set with_offset = churn_replace_matches(churn_replace_matches(dashed, '(Z|UTC)$', '+00'), ' ([+-])', '$1') %}
        {% set with_seconds = churn_replace_matches(with_offset, '([ T]\\d+:\\d\\d)([^:])', '$1:00$2') %}
        cast(case
            when {{ churn_matches(text, day ~ '(' ~ time ~ ')?$') }} then cast({{ dashed }} as timestamp){{ day_end }}
            when {{ churn_matches(text, day ~ time ~ ' ?(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)$') }}
                then {{ churn_local_time('cast(' ~ with_seconds ~ ' as ' ~ churn_type('timestamp with time zone') ~ ')' ~ day_end) }}
        end as {{ sql_type }})
    {% endif %}
{% endmacro %}


{% macro churn_trimmed(column) %}
    {{ return("nullif(trim(both ' ' || chr(9) || chr(160) from cast(" ~ column ~ ' as ' ~ dbt.type_string() ~ ")), '')") }}
{% endmacro %}


{# What exports and tills write where there is no id. #}
{% macro churn_is_placeholder(text) -%}
    {{ return(churn_matches('lower(' ~ text ~ ')', '^([(<]?(null|none|nil|#?n/?a|nan|undefined|unknown|not set|guest|anonymous)[)>]?|\\\\n|[-?]+|[0-]{36})$')) }}
{%- endmacro %}


{# The message for a value that is there but cannot be read; none if the kind takes anything. #}
{% macro churn_unreadable(input, name, kind, read, source) %}
    {% set option = 'churn_csv_options.' ~ input %}
    {% set number_fix = 'correct it, or set ' ~ option ~ '.nullstr if it means unknown' if source.is_csv else 'cast the column to a number' %}
    {% set date_fix = 'write it as 2026-01-31 14:30:00, or set ' ~ option ~ '.dateformat' if source.is_csv else 'cast the column to a timestamp' %}
    {% set text, type = churn_trimmed(churn_name(name)), source.types[name] | lower %}
    {% set is_unread = read ~ ' is null and lower(' ~ text ~ ") <> 'nan'" %}
    {% set exact_below = 2 ** 53 if modules.re.match('double|float8', type) else 2 ** 24 if modules.re.match('float|real', type) %}
    {% set rule = {
        'key': [
            'abs(' ~ churn_name(name) ~ ') >= ' ~ exact_below ~ ' and ' ~ read ~ ' is not null' if exact_below
            else churn_matches('cast(' ~ churn_name(name) ~ ' as ' ~ dbt.type_string() ~ ')', '^\\s*\\d([.,]\\d+)?[eE]\\+\\d+\\s*$'),
            'has lost digits as a floating-point number, so different ids may have merged: export the ids as text'
        ] if 'int' not in type else none,
        'number': [is_unread, 'is not a plain number: ' ~ number_fix],
        'money': [is_unread, 'is not a plain number: ' ~ number_fix],
        'boolean': [is_unread, 'is neither yes nor no: use true/false, 1/0 or yes/no'],
        'timestamp': [is_unread, 'cannot be read as a date: ' ~ date_fix],
        'date': [is_unread, 'cannot be read as a date: ' ~ date_fix],
    }.get(kind) %}
    {% if rule %}
        {{ return('when ' ~ rule[0] ~ ' then ' ~ churn_text('In the ' ~ input ~ ' input, column ' ~ name ~ " has the value '")
            ~ ' || ' ~ text ~ ' || ' ~ churn_text("'") ~ (" || ' on line ' || churn_line" if source.is_csv else '')
            ~ ' || ' ~ churn_text(', which ' ~ rule[1] ~ '.')) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
