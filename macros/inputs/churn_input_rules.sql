{% macro churn_control_key() -%}
    {{ churn_name_key(churn_text(churn_setting('control_treatment'))) }}
{%- endmacro %}


{% macro churn_is_purchase_type(event_type) -%}
    {{ churn_name_key(event_type) }} in (
        {%- for name in churn_setting('purchase_events') %}{{ churn_name_key(churn_text(name)) }}{{ ', ' if not loop.last }}{% endfor -%}
    )
{%- endmacro %}


{# Systems write 1900 or 1970 for "unknown". #}
{% macro churn_is_plausible(timestamp) -%}
    ({{ timestamp }} >= cast('1971-01-01' as date) and {{ timestamp }} < {{ churn_today() }} + 1)
{%- endmacro %}


{# A problem if two different rows of an input share a key. An exact repeat is harmless. #}
{% macro churn_conflicting_rows(input, keys, shown=none) %}
    {% set shown = shown or keys[0] %}
    select
        'In the {{ input }} input, column {{ shown }} has the value ''' || min({{ shown }})
        || ''' on rows that differ: keep one of them{{ ', or map the date of each version to valid_from' if input == 'customers' }}.' as problem
    from (select distinct * from {{ ref('churn_bandit', 'churn_stg_' ~ input) }}) as input_rows
    group by {{ keys | join(', ') }}
    having count(*) > 1
{% endmacro %}


{# The row's own id or, in a table without ids, a hash of the row and which repeat of it this is. #}
{% macro churn_id_or_row_hash(relation) -%}
    {% set fields = [] %}
    {% for name in churn_column_names(relation) %}
        {% do fields.append('coalesce(cast(' ~ churn_name(name) ~ " as text), '')") %}
    {% endfor %}
    {% set row_hash = 'substr(md5(' ~ (fields or ["''"]) | join(" || '|' || ") ~ '), 1, 16)' %}
    case
        when count(customer_id) over () > 0 then customer_id
        else {{ row_hash }} || '-' || row_number() over (partition by {{ row_hash }})
    end
{%- endmacro %}


{# The select list of one row of churn_data_quality. #}
{% macro churn_finding(input, issue, handling, example) -%}
    select
        '{{ input }}' as input,
        '{{ issue }}' as issue,
        '{{ handling }}' as handling,
        cast(count(*) as integer) as row_count,
        min(cast({{ example }} as text)) as example
{%- endmacro %}
