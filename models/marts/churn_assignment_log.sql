{{ config(materialized='churn_append_only') }}

with proposed as (

    select * from {{ ref('churn_bandit', 'churn_fit_assignments') }}

),

audience as (

    select * from {{ ref('churn_bandit', 'churn_audience') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

earlier_rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

)

select
    {{ churn_assignment_columns('proposed') }},
    true as is_issued,
    cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S") }}' as timestamp) as issued_at,
    proposed.settings,
    {{ churn_text(churn_version()) }} as product_version,
    1 as format_version,
    {{ churn_is_demo() }} as is_demo,
    -- The rest is not stored: it is what the invariants are checked against.
    arms.capacity,
    (select count(everyone.customer_id) from audience as everyone) as audience_size,
    (select count(*) from earlier_rounds) as earlier_rows,
    coalesce(
        arms.is_control
        or (
            arms.is_assignable
            and audience.customer_id is not null
            and audience.excluded_because is null
            and (
                eligibility.customer_id is not null
                or arms.treatment not in (select listed.treatment from eligibility as listed)
            )
        ),
        false
    ) as is_allowed
from proposed
left join arms on proposed.treatment = arms.treatment
left join audience
    on
        proposed.customer_id = audience.customer_id
        and proposed.reference_date = audience.reference_date
left join eligibility
    on proposed.customer_id = eligibility.customer_id and proposed.treatment = eligibility.treatment
where proposed.part = 'assignments'
