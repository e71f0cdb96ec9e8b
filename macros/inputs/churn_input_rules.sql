{% macro churn_control_key() -%}
    {{ churn_name_key(churn_text(churn_setting('control_treatment'))) }}
{%- endmacro %}


{% macro churn_is_purchase_type(event_type) -%}
    {{ churn_name_key(event_type) }} in (
        {%- for name in churn_setting('purchase_events') %}{{ churn_name_key(churn_text(name)) }}{{ ', ' if not loop.last }}{% endfor -%}
    )
{%- endmacro %}


{% macro churn_is_refund_type(event_type) -%}
    coalesce({{ churn_matches('lower(' ~ event_type ~ ')', '^((order|item|partial|full|product|purchase|payment|charge|sales?|invoice|transaction).?)?(refund|return|charge.?back|credit.?note)(s|ed)?(.?(issued|processed|completed))?$') }}, false)
{%- endmacro %}


{# Taking something out of a cart moves no money. #}
{% macro churn_is_cart_type(event_type) -%}
    coalesce({{ churn_matches('lower(' ~ event_type ~ ')', 'cart|basket|wish') }}, false)
{%- endmacro %}


{# What an event says, beyond whose it is and when. #}
{% macro churn_event_details() -%}
    event_type, order_id, product_id, seller_id, quantity, unit_price, amount
{%- endmacro %}


{# Systems write 1900 or 1970 for "unknown". #}
{% macro churn_is_plausible(timestamp) -%}
    ({{ timestamp }} >= cast('1971-01-01' as date) and {{ timestamp }} < {{ churn_today() }} + 1)
{%- endmacro %}


{# A problem if two different rows of an input share a key. An exact repeat is harmless. #}
{% macro churn_conflicting_rows(input, rows, keys, shown=none) %}
    {% set shown = shown or keys[0] %}
    select
        'In the {{ input }} input, column {{ shown }} has the value ''' || min({{ shown }})
        || ''' on rows that differ: keep one of them{{ ', or map the date of each version to valid_from' if input == 'customers' }}.' as problem
    from (select distinct * from {{ rows }}) as input_rows
    where {{ 'valid_from is not null' if input == 'features' else 'true' }}
    group by {{ keys | join(', ') }}
    having count(*) > 1
{% endmacro %}


{% macro churn_treatment_problems(treatments) %}
    select
        'In the treatments input, column treatment has the value ''' || treatment
        || ''', which looks like a spreadsheet''s sum: remove the row, or rename it.' as problem
    from {{ treatments }}
    where {{ churn_name_key('treatment') }} in ('total', 'totals', 'grand total', 'sum')

    union all
    select
        'In the treatments input, ' || coalesce('''' || treatment || '''', 'a row')
        || ' needs a name, a cost of 0 or more, no negative cost_if_retained or capacity, '
        || 'and a discount_rate from 0 to 1 (0.1 is 10% off): correct the row.'
    from {{ treatments }}
    where
        treatment is null
        or (cost is null and {{ churn_name_key('treatment') }} <> {{ churn_control_key() }})
        or least(cost, cost_if_retained, capacity, discount_rate) < 0
        or discount_rate > 1

    {% for new in churn_setting('renamed_treatments').values() %}
        union all
        select 'churn_renamed_treatments has the new name ' || {{ churn_text(new) }} || ', which is not in the treatments input: correct it.'
        from {{ treatments }}
        having not bool_or({{ churn_name_key('treatment') }} = {{ churn_name_key(churn_text(new | trim)) }})
    {% endfor %}

    union all
    {{ churn_conflicting_rows('treatments', treatments, [churn_name_key('treatment')], 'treatment') }}
{% endmacro %}


{# Whether a row of churn_customers is the one for a decision point. An undated point takes the latest. #}
{% macro churn_is_version_at(version, point) -%}
    (
        {{ version }}.customer_id = {{ point }}.customer_id
        and coalesce({{ version }}.valid_from <= {{ point }}.reference_date, true)
        and ({{ version }}.replaced_at is null or {{ version }}.replaced_at > {{ point }}.reference_date)
    )
{%- endmacro %}


{% macro churn_row_hash(relation) -%}
    {% set fields = [] %}
    {% for name in churn_column_names(relation) %}
        {% do fields.append('coalesce(cast(' ~ churn_name(name) ~ ' as ' ~ dbt.type_string() ~ "), '')") %}
    {% endfor %}
    {{ return('substr(md5(' ~ (fields or ["''"]) | join(" || '|' || ") ~ '), 1, 16)') }}
{%- endmacro %}


{% macro churn_has_ids(relation) %}
    {{ return(not churn_is_running() or run_query('select 1 from ' ~ relation ~ ' where customer_id is not null limit 1').rows | length > 0) }}
{% endmacro %}


{# The select list of one row of churn_data_quality. #}
{% macro churn_finding(input, issue, handling, example) -%}
    select
        '{{ input }}' as input,
        '{{ issue }}' as issue,
        '{{ handling }}' as handling,
        cast(count(*) as integer) as row_count,
        min(cast({{ example }} as {{ dbt.type_string() }})) as example
{%- endmacro %}
