-- depends_on: {{ ref('churn_bandit', 'churn_assignment_log') }}
-- It reads the inputs themselves, so that building this model alone takes in the newest opt-outs.
{% set issued = churn_issued_rows() %}
{% do churn_require_consent_inputs(issued) %}

with issued as (

    {{ issued }}

),

{% for input in ['customers', 'candidates', 'eligibility', 'treatments', 'contacts'] %}
    {{ input }} as (

        {{ churn_stage(input, as_given=true) }}

    ),
{% endfor %}

barred as (

    {{ churn_barred_customers('customers', 'candidates') }}

),

logged_terms as (

    {{ churn_logged_terms(issued) }}

),

latest as (

    select
        max(reference_date) filter (where withdrawn_at is null) as reference_date,
        max(issued_at) filter (where withdrawn_at is null) = max(issued_at) as is_last_issued
    from issued

),

to_send as (

    select
        issued.*,
        {{ churn_send_by('issued.reference_date') }} as send_by
    from issued
    inner join latest on issued.reference_date = latest.reference_date
    where
        issued.is_treated
        and issued.withdrawn_at is null
        and issued.erased_at is null
        -- Withdrawing a round must not bring back one that is over.
        and (
            latest.is_last_issued
            or {{ churn_send_by('issued.reference_date') }} >= {{ churn_today() }}
        )

),

eligible as (

    select distinct
        customer_id,
        {{ churn_name_key('treatment') }} as treatment_key
    from eligibility

),

restricted as (

    select treatment_key from eligible
    union
    select logged_terms.treatment_key
    from logged_terms
    inner join latest on logged_terms.reference_date = latest.reference_date
    where logged_terms.is_restricted and {{ churn_has_input('eligibility') }}

),

stopped as (

    select {{ churn_name_key('treatment') }} as treatment_key
    from treatments
    where not is_active

)

select
    {{ churn_assignment_columns('to_send') | replace('.treatment', '.current_name as treatment') }},
    to_send.is_issued,
    md5(
        {{ churn_days_between("cast('1970-01-01' as date)", 'to_send.reference_date') }}
        || ' ' || to_send.issue_number || ' ' || to_send.customer_id
    ) as send_id,
    to_send.send_by,
    case
        when {{ churn_has_input('contacts') }}
            then exists (
                select 1 from contacts
                where {{ churn_delivers('contacts', 'to_send') }}
            )
    end as is_delivered
from to_send
left join barred on to_send.customer_id = barred.customer_id
left join restricted on to_send.treatment_key = restricted.treatment_key
left join eligible
    on to_send.customer_id = eligible.customer_id and to_send.treatment_key = eligible.treatment_key
left join stopped on to_send.treatment_key = stopped.treatment_key
where
    barred.customer_id is null
    and (
        to_send.was_in_customers is not true
        or exists (
            select 1 from customers
            where customers.customer_id = to_send.customer_id
        )
    )
    and (restricted.treatment_key is null or eligible.customer_id is not null)
    and stopped.treatment_key is null
    and not ({{ churn_has_failed_to_load('customers') }})
    and not ({{ churn_has_failed_to_load('eligibility') }})
    and not {{ churn_is_dry_run() }}
