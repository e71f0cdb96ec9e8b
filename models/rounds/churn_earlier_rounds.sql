with issued as (

    {{ churn_issued_rows() }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

)

select
    issued.customer_id,
    issued.reference_date,
    case
        when issued.priority is null then {{ churn_control_key() }}
        else {{ churn_name_key('issued.treatment') }}
    end as treatment_key,
    issued.treatment,
    issued.priority is not null as is_treated,
    issued.assignment_probability,
    issued.arm_probabilities,
    issued.is_holdout,
    issued.is_resting,
    issued.control_rest_probability,
    issued.expected_uplift,
    issued.expected_cost,
    issued.lifetime_value,
    issued.window_revenue
from issued
inner join run on issued.reference_date < run.reference_date
