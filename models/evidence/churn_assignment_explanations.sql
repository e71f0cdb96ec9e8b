with assignments as (

    select * from {{ ref('churn_bandit', 'churn_assignments') }}

),

posteriors as (

    select * from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}

)

select
    assignments.customer_id,
    assignments.reference_date,
    assignments.treatment,
    case
        when assignments.priority is null then 'Left alone: ' || assignments.reason || '.'
        when assignments.reason = 'pilot'
            then assignments.treatment || ': drawn at random for the pilot.'
        else
            assignments.treatment || ' (' || assignments.reason || '): changes the chance of '
            || 'staying by ' || cast(100 * assignments.expected_uplift as decimal(5, 1))
            || ' points, on a value of ' || cast(assignments.lifetime_value as decimal(18, 0))
            || ', for a cost of ' || cast(assignments.expected_cost as decimal(18, 2))
            || case
                when assignments.expected_net_value <= 0 then '; a try, as the effect is uncertain'
                else ''
            end
            || coalesce('. Segment: ' || posteriors.segment, '') || '.'
    end as explanation
from assignments
left join posteriors
    on
        assignments.customer_id = posteriors.customer_id
        and assignments.treatment = posteriors.treatment
