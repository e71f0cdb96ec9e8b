{{ config(post_hook='{{ churn_bandit.churn_announce_round() }}') }}
-- depends_on: {{ ref('churn_bandit', 'churn_assignment_log') }}

with proposed as (

    select * from {{ ref('churn_bandit', 'churn_fit_assignments') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

issued as (

    {{ churn_issued_rows() }}

),

this_round as (

    select issued.*
    from issued
    inner join run on issued.reference_date = run.reference_date
    where issued.withdrawn_at is null

)

select
    {{ churn_assignment_columns('this_round') }},
    true as is_issued
from this_round
union all
select
    {{ churn_assignment_columns('proposed') }},
    false as is_issued
from proposed
where proposed.part = 'assignments' and not exists (select 1 from this_round)
