{{ config(post_hook='{{ churn_bandit.churn_announce_round() }}') }}
-- depends_on: {{ ref('churn_bandit', 'churn_assignment_log') }}

with proposed as (

    select * from {{ ref('churn_bandit', 'churn_proposal') }}

),

this_round as (

    select * from {{ ref('churn_bandit', 'churn_round') }}

),

issued as (

    {{ churn_issued_rows() }}

),

issued_round as (

    select issued.*
    from issued
    inner join this_round on issued.reference_date = this_round.reference_date
    where issued.withdrawn_at is null

)

select
    {{ churn_assignment_columns('issued_round') }},
    true as is_issued
from issued_round
union all
select
    {{ churn_assignment_columns('proposed') }},
    false as is_issued
from proposed
where not exists (select 1 from issued_round)
