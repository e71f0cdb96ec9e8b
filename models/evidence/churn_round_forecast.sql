{% set settings = churn_settings_of_round(ref('churn_bandit', 'churn_assignments')) %}
{% set holdout_rate = settings.holdout_rate | float %}
{# Between the errors of two customers given one treatment, who share a fit. #}
{% set error_correlation = 0.5 %}

with assignments as (

    select * from {{ ref('churn_bandit', 'churn_assignments') }}

),

customer_values as (

    select * from {{ ref('churn_bandit', 'churn_customer_values') }}

),

posteriors as (

    select * from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}

),

valuation as (

    select
        coalesce(sum(stayer_revenue * share_used_sd) / sum(stayer_revenue * share_used), 0)
            as relative_sd
    from {{ ref('churn_bandit', 'churn_save_persistence') }}

),

learning as (

    select
        min(reference_date) as reference_date,
        bool_or(reason = 'pilot') as is_pilot,
        sum(learning_cost) as learning_cost
    from assignments

),

treated as (

    select
        assignments.*,
        customer_values.value_source,
        posteriors.uplift_sd * assignments.lifetime_value as value_sd,
        sum(posteriors.uplift_sd * assignments.lifetime_value)
            over (partition by assignments.treatment) as treatment_value_sd,
        assignments.retention_if_untreated * (1 - assignments.retention_if_untreated) as variance,
        -- The chance of ending as a comparison: a resting control, or in the holdout.
        least(assignments.programme_probability, 1 - assignments.programme_probability)
        + {{ holdout_rate / ([1 - holdout_rate, 0.01] | max) }} as comparison_chance
    from assignments
    left join customer_values on assignments.customer_id = customer_values.customer_id
    left join posteriors
        on
            assignments.customer_id = posteriors.customer_id
            and assignments.treatment = posteriors.treatment
    where assignments.priority is not null

),

summed as (

    select
        treatment,
        grouping(treatment) = 1 as is_total,
        count(*) as customers,
        coalesce(sum(expected_cost), 0) as cost,  -- noqa: RF04
        coalesce(sum(expected_uplift), 0) as customers_saved,
        coalesce(sum(expected_net_value), 0) as net_profit,
        coalesce(sum(expected_uplift * lifetime_value) filter (where value_source = 'margin'), 0)
            as modelled_value,
        coalesce(sum(value_sd * (
            {{ error_correlation }} * treatment_value_sd + {{ 1 - error_correlation }} * value_sd
        )), 0) as profit_variance,
        {{ churn_ratio('sum(expected_cost)', 'sum(lifetime_value)') }} as break_even_effect,
        -- Found four times in five by a 90% interval.
        2.49 * sqrt(sum(variance) + case
            when grouping(treatment) = 1
                then sum(variance * programme_probability / comparison_chance)
            else sum(variance * assignment_probability / comparison_chance)
        end) / nullif(count(*), 0) as detectable_effect
    from treated
    group by rollup (treatment)

),

forecast as (

    select
        summed.*,
        learning.reference_date,
        learning.is_pilot,
        learning.learning_cost,
        greatest(summed.customers_saved / nullif(summed.customers, 0), summed.break_even_effect)
            as effect_sought,
        case
            when not learning.is_pilot then 1.645 * sqrt(
                summed.profit_variance + power(valuation.relative_sd * summed.modelled_value, 2)
            )
        end as margin
    from summed
    cross join learning
    cross join valuation

)

select
    reference_date,
    treatment,
    is_total,
    cast(customers as integer) as customers_treated,
    cost,
    case when not is_pilot then customers_saved end as customers_saved,
    case when not is_pilot then net_profit end as net_profit,
    net_profit - margin as net_profit_lower,
    net_profit + margin as net_profit_upper,
    case when is_total and not is_pilot then learning_cost end as learning_cost,
    case
        when is_total and not is_pilot
            then
                {{ settings.learning_share | float }}
                * greatest(net_profit + learning_cost, {{ (settings.budget or 0) | float }})
    end as learning_allowance,
    break_even_effect,
    detectable_effect,
    ceil(power({{ churn_ratio('detectable_effect', 'effect_sought') }}, 2)) as rounds_to_detect
from forecast
