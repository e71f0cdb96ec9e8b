with catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

eligibility as (

    {{ churn_stage('eligibility') }}

)

select distinct
    eligibility.customer_id,
    catalogue.treatment
from eligibility
inner join catalogue on {{ churn_name_key('eligibility.treatment') }} = catalogue.treatment_key
where eligibility.customer_id is not null
