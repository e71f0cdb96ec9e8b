{% macro churn_sql_type(kind) %}
    {{ return({
        'id': 'text',
        'text': 'text',
        'feature': 'text',
        'number': 'double precision',
        'money': 'decimal(18, 4)',
        'boolean': 'boolean',
        'timestamp': 'timestamp',
        'date': 'date',
    }[kind]) }}
{% endmacro %}


{# A column as the kind that we need; null where it cannot be read as that. #}
{% macro churn_read_as(kind, column, column_type) %}
    {% set column_type = column_type | lower %}
    {% set is_number = modules.re.match('u?(tiny|small|big|huge)?int(eger|\\d+)?$|double|float|real|numeric|decimal', column_type) %}
    {% set text = churn_trimmed(column) %}
    {% set sql_type = churn_sql_type(kind) %}

    {% if kind == 'feature' and is_number %}
        cast({{ column }} as double precision)
    {% elif kind == 'feature' %}
        case lower({{ text }}) when 'true' then '1' when 'false' then '0' else {{ text }} end

    {% elif kind == 'id' and 'int' in column_type %}
        cast({{ column }} as text)
    {% elif kind == 'id' %}
        {# A spreadsheet or a float column turns 17850 into 17850.0. #}
        {% set digits = 'case when ' ~ churn_matches(text, '\\d') ~ ' then cast(cast(' ~ text ~ ' as decimal(38, 6)) as text) end' if is_number else text %}
        regexp_replace({{ digits }}, '^(-?\d+)\.0+$', '\1')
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
        {% set day = '^\\d{4}[-/](0?[1-9]|1[0-2])[-/](0?[1-9]|[12]\\d|3[01])' %}
        {% set time = '[ T]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?' %}
        cast(case
            when {{ churn_matches(text, day ~ '(' ~ time ~ ')?$') }} then cast({{ text }} as timestamp)
            when {{ churn_matches(text, day ~ time ~ ' ?(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)$') }}
                then {{ churn_local_time('cast(regexp_replace(' ~ text ~ ", ' ([+-])', '\\1') as timestamp with time zone)") }}
        end as {{ sql_type }})
    {% endif %}
{% endmacro %}


{% macro churn_trimmed(column) %}
    {{ return('nullif(trim(cast(' ~ column ~ " as text), ' ' || chr(9) || chr(160)), '')") }}
{% endmacro %}


{# The message for a value that is there but cannot be read; none if the kind takes anything. #}
{% macro churn_unreadable(input, name, kind, read, source) %}
    {% set option = 'churn_csv_options.' ~ input %}
    {% set number_fix = 'correct it, or set ' ~ option ~ '.decimal_separator and thousands (or nullstr, if it means unknown)'
        if source.is_csv else 'cast the column to a number' %}
    {% set date_fix = 'write it as 2026-01-31 14:30:00, or set ' ~ option ~ '.dateformat or timestampformat'
        if source.is_csv else 'cast the column to a timestamp' %}
    {% set text = churn_trimmed(churn_name(name)) %}
    {% set is_unread = read ~ ' is null and lower(' ~ text ~ ") <> 'nan'" %}
    {% set rule = {
        'number': [is_unread, 'is not a plain number: ' ~ number_fix],
        'money': [is_unread, 'is not a plain number: ' ~ number_fix],
        'feature': [
            churn_matches(text, '^[^\\w\\s]?[+-]?\\d[\\d.]*([, \']\\d{3}\\b[\\d.,]*|,\\d+)$'),
            'is a number that could be read in two ways: ' ~ number_fix
        ] if source.is_csv and source.types[name] == 'VARCHAR' else none,
        'boolean': [is_unread, 'is neither yes nor no: use true/false, 1/0 or yes/no'],
        'timestamp': [is_unread, 'is not a year-first date: ' ~ date_fix],
        'date': [is_unread, 'is not a year-first date: ' ~ date_fix],
    }.get(kind) %}
    {% if rule %}
        {{ return('when ' ~ rule[0] ~ ' then ' ~ churn_text('In the ' ~ input ~ ' input, column ' ~ name ~ " has the value '")
            ~ ' || ' ~ text ~ ' || ' ~ churn_text("', which " ~ rule[1] ~ '.')) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
