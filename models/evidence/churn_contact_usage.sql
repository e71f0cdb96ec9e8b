with delivered as (

    select * from {{ ref('churn_bandit', 'churn_contacts') }}
    where not is_control

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

-- A contact that belongs to a round has that round's window, and counts as the round assigned it.
contacts as (

    select
        delivered.customer_id,
        delivered.contact_date,
        delivered.is_mixed,
        max(rounds.reference_date) is not null as is_in_round,
        bool_or(rounds.is_treated) as was_issued,
        coalesce(max(rounds.reference_date), delivered.contact_date) as reference_date,
        coalesce(max(rounds.reference_date), delivered.contact_date + 1) as outcome_from
    from delivered
    left join rounds
        on {{ churn_belongs_to_round(
            'delivered.customer_id', 'delivered.contact_date', 'rounds'
        ) }}
    group by delivered.customer_id, delivered.contact_date, delivered.is_mixed

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

customer_dates as (

    select distinct
        customer_id,
        reference_date
    from contacts

),

active as (

    {{ churn_active('customer_dates') }}

)

select
    contacts.customer_id,
    contacts.contact_date,
    case
        when contacts.is_in_round and not contacts.was_issued then 'sent to a control of a round'
        when contacts.is_mixed and not contacts.is_in_round then 'two treatments on one day'
        when {{ churn_window_start('contacts.reference_date') }} < run.data_start
            then 'too early for a full window of features'
        when {{ churn_window_end('contacts.outcome_from') }} > run.known_until
            then 'window still open'
        when {{ churn_has_gap_around('contacts.reference_date') }} then 'too near a gap in the log'
        when active.customer_id is null and not contacts.is_in_round then 'customer was not active'
    end as not_used_because
from contacts
cross join run
left join active
    on
        contacts.customer_id = active.customer_id
        and contacts.reference_date = active.reference_date
