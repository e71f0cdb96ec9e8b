with contacts as (

    select
        *,
        contact_date as reference_date
    from {{ ref('churn_bandit', 'churn_contacts') }}
    where not is_control

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

active as (

    {{ churn_active('contacts') }}

)

select
    contacts.customer_id,
    contacts.contact_date,
    case
        when contacts.is_mixed then 'two treatments on one day'
        when {{ churn_window_start('contacts.contact_date') }} < run.data_start
            then 'too early for a full window of features'
        when {{ churn_window_end('contacts.contact_date + 1') }} > run.known_until
            then 'window still open'
        when {{ churn_has_gap_around('contacts.contact_date') }} then 'too near a gap in the log'
        when active.customer_id is null then 'customer was not active'
    end as not_used_because
from contacts
cross join run
left join active
    on contacts.customer_id = active.customer_id and contacts.contact_date = active.reference_date
