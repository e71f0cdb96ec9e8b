{# A share of customers and dates that depends on neither row order nor the warehouse. #}
{% macro churn_is_sampled(rows, rate, purpose='fit') -%}
    {% set key = churn_text(purpose) ~ ' || ' ~ rows ~ '.customer_id || coalesce(cast(' ~ rows ~ ".reference_date as " ~ dbt.type_string() ~ "), '')" -%}
    ({{ rate }} >= 1 or {{ churn_hash_fraction(key) }} < {{ rate }})
{%- endmacro %}


{% macro churn_sample(rows, size) %}
    select *
    from {{ rows }}
    where {{ churn_is_sampled(rows, '(select ' ~ churn_ratio(size, 'count(*)') ~ ' from ' ~ rows ~ ')') }}
{% endmacro %}


{# The largest arms are thinned to one size, so a rare treatment keeps every row. #}
{% macro churn_uplift_sample(decisions) %}
    with arm_sizes as (

        select treatment, cast(count(*) as {{ churn_double() }}) as size
        from {{ decisions }}
        group by treatment

    ),

    even_shares as (

        select
            treatment,
            size,
            ({{ churn_limits().uplift_rows }} - sum(size) over smallest_first + size)
            / (count(*) over () - row_number() over smallest_first + 1) as share_of_the_rest
        from arm_sizes
        window smallest_first as (order by size, treatment)

    ),

    rates as (

        select treatment, least(max(share_of_the_rest) over () / size, 1) as arm_sampling_rate
        from even_shares

    )

    select {{ decisions }}.*, rates.arm_sampling_rate
    from {{ decisions }}
    inner join rates on {{ decisions }}.treatment = rates.treatment
    where {{ churn_is_sampled(decisions, 'rates.arm_sampling_rate') }}
{% endmacro %}
