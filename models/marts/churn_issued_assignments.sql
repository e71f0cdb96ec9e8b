-- depends_on: {{ ref('churn_bandit', 'churn_assignment_log') }}

with issued as (

    {{ churn_issued_rows() }}

)

select
    {{ churn_assignment_columns('issued') }},
    issued.is_issued
from issued
where issued.reference_date = (select max(rounds.reference_date) from issued as rounds)
