with staged as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

-- A delivery from just before its round's date would otherwise be one of that round's features.
contacts as (

    select
        staged.customer_id,
        staged.treatment,
        staged.probability,
        coalesce(rounds.reference_date, staged.contacted_at) as contacted_at
    from staged
    left join rounds
        on {{ churn_delivers('staged', 'rounds') }} and staged.contacted_at < rounds.reference_date

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

by_day as (

    select
        contacts.customer_id,
        cast(contacts.contacted_at as date) as contact_date,
        min(contacts.contacted_at) as contacted_at,
        min(contacts.probability) as probability,
        count(distinct arms.treatment) filter (where not arms.is_control) as treatment_count,
        min(arms.treatment) filter (where not arms.is_control) as treatment
    from contacts
    inner join arms on {{ churn_name_key('contacts.treatment') }} = arms.treatment_key
    where contacts.customer_id is not null and {{ churn_is_plausible('contacts.contacted_at') }}
    group by 1, 2

),

-- Midnight is a time like any other, unless it is the only one that the day's contacts have.
timed as (

    select
        *,
        bool_or(contacted_at <> contact_date) over (partition by contact_date)
        and exists (
            select 1 from {{ ref('churn_bandit', 'churn_events').render() }} as events
            where events.event_at <> events.event_date
        ) as is_order_known
    from by_day

)

select
    customer_id,
    {{ churn_bucket() }} as bucket,
    contact_date,
    coalesce(treatment, {{ churn_text(churn_setting('control_treatment')) }}) as treatment,
    treatment_count = 0 as is_control,
    treatment_count > 1 as is_mixed,
    probability,
    is_order_known,
    -- What came before the contact may have caused it; what came after may be its result.
    case
        when is_order_known then contacted_at + interval '1 second'
        when {{ churn_setting('same_day_events') == 'after' }} then cast(contact_date as timestamp)
        else contact_date + interval '1 day'
    end as known_before
from timed
{{ churn_in_bucket_order() }}
