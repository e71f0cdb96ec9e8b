{% set logged = churn_logged_rows(churn_log_with_history()) %}

with logged as (

    {{ logged }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

contacts as (

    select distinct * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

standing as (

    select logged.*
    from logged
    inner join run on logged.reference_date < run.reference_date
    where logged.withdrawn_at is null

),

deliveries as (

    select
        standing.customer_id,
        standing.reference_date,
        min(contacts.contacted_at) as delivered_at,
        cast(sum(contacts.cost) as {{ churn_double() }}) as delivered_cost
    from standing
    inner join contacts on {{ churn_delivers('contacts', 'standing') }}
    inner join run on contacts.contacted_at < run.reference_date
    group by standing.customer_id, standing.reference_date

),

sendings as (

    select
        reference_date,
        {{ churn_median_moment('delivered_at') }} as sent_at
    from deliveries
    group by reference_date

)

select
    standing.customer_id,
    standing.reference_date,
    standing.treatment_key,
    standing.current_name as treatment,
    standing.is_treated,
    standing.erased_at is not null as is_erased,
    standing.deliverable_from,
    deliveries.delivered_at,
    deliveries.delivered_cost,
    -- What follows a round that went out early is its result, not a trait of the customer.
    least(cast(standing.reference_date as timestamp), sendings.sent_at) as starts_at,
    standing.assignment_probability,
    {{ churn_with_current_names('standing.arm_probabilities', logged) }} as arm_probabilities,
    standing.reason,
    standing.is_holdout,
    standing.is_resting,
    standing.control_rest_probability,
    -- Format 1 has it only for a control, as the rest of their own chance.
    coalesce(
        standing.programme_probability,
        case when standing.is_treated then 1 else 1 - standing.assignment_probability end
    ) as programme_probability,
    standing.retention_if_untreated,
    standing.expected_uplift,
    standing.expected_cost,
    standing.lifetime_value,
    standing.window_revenue
from standing
left join deliveries
    on
        standing.customer_id = deliveries.customer_id
        and standing.reference_date = deliveries.reference_date
left join sendings on standing.reference_date = sendings.reference_date
