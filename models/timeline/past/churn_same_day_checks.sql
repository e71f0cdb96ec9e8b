{{ config(post_hook='{{ churn_bandit.churn_stop_on_problem(this) }}') }}

with decisions as (

    select * from {{ ref('churn_bandit', 'churn_contact_decisions') }}

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_contacts') }}

),

events as (

    select * from {{ ref('churn_bandit', 'churn_events') }}

),

unordered as (

    select
        contacts.customer_id,
        contacts.contact_date,
        bool_or(events.event_date = contacts.contact_date and events.is_purchase) as bought,
        bool_or(events.event_date = contacts.contact_date) as on_same_day,
        bool_or(events.event_date = contacts.contact_date - 1) as on_day_before,
        bool_or(events.event_date = contacts.contact_date - 7) as on_week_before
    from contacts
    inner join decisions
        on
            contacts.customer_id = decisions.customer_id
            and contacts.contact_date = decisions.reference_date
    left join events
        on
            contacts.customer_id = events.customer_id
            and events.event_date between contacts.contact_date - 7 and contacts.contact_date
    where
        not contacts.is_control
        and not contacts.is_order_known
        and {{ churn_setting('same_day_events') is none }}
    group by contacts.customer_id, contacts.contact_date

),

counted as (

    select
        count(*) as contacted,
        count(*) filter (where bought) as buyers,
        count(*) filter (where on_same_day) as seen,
        greatest(count(*) filter (where on_day_before), count(*) filter (where on_week_before))
            as usually_seen
    from unordered

)

select
    'Of ' || contacted || ' contacts, ' || seen || ' have an event on the same day, where '
    || usually_seen || ' would be usual, and without times of day it cannot be told which came '
    || 'first: give contacted_at and event_at their times, or set churn_same_day_events to before '
    || '(the events led to the contact) or after (they were reactions to it).' as problem
from counted
where
    seen - usually_seen > greatest(0.03 * contacted, 4 * sqrt(seen + usually_seen))
    -- No campaign sells to nearly everyone at once, so these purchases triggered it.
    and buyers < 0.8 * contacted
