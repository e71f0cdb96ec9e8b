with assignments as (

    select * from {{ ref('churn_bandit', 'churn_assignments') }}

)

select
    reference_date,
    case
        when reason in ('trial', 'exploration', 'control group') then reason
        else 'posterior draws'
    end as purpose,
    treatment,
    cast(count(*) as integer) as customers,
    cast(sum(cast(learning_cost as decimal(18, 4))) as {{ churn_double() }}) as learning_cost
from assignments
where learning_cost <> 0
group by 1, 2, 3
