{% set budget = churn_setting('budget') %}

with draws as (

    select * from {{ ref('churn_bandit', 'churn_draws') }}

),

catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

-- Those who were drawn by lot have no surplus. They come first, in random order.
placed as (

    select
        draws.customer_id,
        draws.surplus,
        draws.sampled_value,
        draws.random_rank,
        cast(draws.expected_cost as decimal(18, 4)) as exact_cost,
        row_number() over (
            partition by draws.treatment
            order by draws.surplus desc nulls first, draws.random_rank asc
        ) > catalogue.capacity as is_over_capacity
    from draws
    inner join catalogue on draws.treatment = catalogue.treatment

),

paid as (

    select
        *,
        case
            when is_over_capacity then 'over capacity'
            when
                exact_cost > 0
                and sum(case when is_over_capacity then 0 else exact_cost end) over (
                    order by surplus desc nulls first, random_rank asc
                    rows between unbounded preceding and current row
                ) > {{ 'null' if budget is none else '%.4f' | format(budget) }}
                then 'over budget'
        end as refused_because
    from placed

),

-- Best first, with those drawn by lot spread evenly, so that any top cut has its share of them.
ranked as (

    select
        customer_id,
        refused_because,
        random_rank,
        case
            when sampled_value is null then random_rank
            else
                (row_number() over (
                    partition by sampled_value is null, refused_because
                    order by sampled_value desc, random_rank asc
                ) - cast(0.5 as {{ churn_double() }}))
                / count(*) over (partition by sampled_value is null, refused_because)
        end as quantile_of_value
    from paid

)

select
    customer_id,
    refused_because,
    case
        when refused_because is null
            then row_number() over (
                partition by refused_because order by quantile_of_value, random_rank
            )
    end as priority
from ranked
