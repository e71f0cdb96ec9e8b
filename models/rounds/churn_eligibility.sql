with eligibility as (

    select * from {{ ref('churn_bandit', 'churn_stg_eligibility') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

)

select distinct
    eligibility.customer_id,
    arms.treatment,
    case
        when not coalesce(arms.is_in_catalogue, false)
            then
                'In the eligibility input, column treatment has the value '''
                || coalesce(eligibility.treatment, '')
                || ''', which is not in the treatments input: correct the name.'
    end as problem
from eligibility
left join arms on {{ churn_name_key('eligibility.treatment') }} = arms.treatment_key
