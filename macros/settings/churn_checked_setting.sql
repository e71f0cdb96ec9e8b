{# Returns the value in its proper type (env_var gives only text), or stops the run. #}
{% macro churn_checked_setting(name, value, definition) %}
    {% set kind = definition.kind %}
    {% set text = value | string | trim %}

    {% if kind in ['number', 'whole number'] %}
        {% set low, high = definition.within %}
        {% set number = text | float(none) %}
        {% if number is not none and low <= number <= (high or 10 ** 14) and (kind == 'number' or number % 1 == 0) %}
            {{ return(number | int if number % 1 == 0 else number) }}
        {% endif %}
        {% set expected = 'a ' ~ kind ~ (' from ' ~ low ~ ' to ' ~ high if high else ' of at least ' ~ low) %}

    {% elif kind == 'date' %}
        {% if modules.re.fullmatch('[12]\\d{3}-(0[1-9]|1[0-2])-\\d\\d', text) %}
            {% set year, month, day = text.split('-') | map('int') | list %}
            {% set first_of_month = modules.datetime.date(year, month, 1) %}
            {% if (first_of_month + modules.datetime.timedelta(days=day - 1)) | string == text %}
                {{ return(text) }}
            {% endif %}
        {% endif %}
        {% set expected = 'a date such as 2026-01-31' %}

    {% elif kind == 'name' %}
        {% if (value is string or value is number) and text and text in definition.get('choices', [text]) %}
            {{ return(text) }}
        {% endif %}
        {% set expected = definition.get('choices', ['a name']) | join(' or ') %}

    {% elif kind == 'time zone' %}
        {# Postgres takes a bare abbreviation such as CET for a fixed offset, and DuckDB does not. #}
        {% if text == 'UTC' or ('/' in text and text in modules.pytz.all_timezones_set) %}
            {{ return(text) }}
        {% endif %}
        {% set expected = 'the name of a zone such as Australia/Brisbane' %}

    {% elif kind == 'boolean' %}
        {% if text | lower in ['true', 'false'] %}
            {{ return(text | lower == 'true') }}
        {% endif %}
        {% set expected = 'true or false' %}

    {% elif kind == 'list' %}
        {% set names = [value] if value is string or value is number else value %}
        {% if names is sequence and names is not mapping and (names or not definition.default) %}
            {{ return(names | map('string') | map('trim') | unique | list) }}
        {% endif %}
        {% set expected = 'a list of names such as [first, second]' %}

    {% elif kind == 'bounds' %}
        {% if value is sequence and value | select('number') | list | length == 2 == value | length
            and 0 < value[0] < value[1] <= 1 %}
            {{ return(value) }}
        {% endif %}
        {% set expected = 'a lower and an upper probability such as [0.05, 0.95]' %}

    {% elif kind == 'mapping' %}
        {% if value is mapping %}
            {{ return(value) }}
        {% endif %}
        {% set expected = 'a mapping such as {name: value}' %}
    {% endif %}

    {{ churn_fail(name ~ " is '" ~ text ~ "': set it to " ~ expected ~ '.') }}
{% endmacro %}
