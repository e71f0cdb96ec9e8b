-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}
{% set staged = ref('churn_bandit', 'churn_stg_observations') %}

with hashed as (

    select
        {{ churn_row_hash(staged) }} as row_hash,
        reference_date,
        treatment
    from {{ staged }}
    where not exists (
        select 1 from {{ staged.render() }} as with_ids
        where with_ids.customer_id is not null
    )

),

counted as (

    select
        *,
        count(*) as copies,
        min(count(*)) over (partition by reference_date, treatment) as fewest
    from hashed
    group by row_hash, reference_date, treatment

)

-- Equal rows can be different people, but chance does not repeat every row of an arm alike.
select
    row_hash,
    copies,
    case
        when
            count(*) over arm >= {{ churn_limits().reloaded_rows }}
            and max(copies % fewest) over arm = 0
            then copies / fewest
        else copies
    end as customers
from counted
window arm as (partition by reference_date, treatment)
