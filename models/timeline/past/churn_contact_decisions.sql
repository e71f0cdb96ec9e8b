-- depends_on: {{ ref('churn_bandit', 'churn_timeline_checks') }}
{% set limits = churn_limits() %}

with delivered as (

    select * from {{ ref('churn_bandit', 'churn_contacts') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

customers as (

    select * from {{ ref('churn_bandit', 'churn_first_seen') }}

),

events as (

    select * from {{ ref('churn_bandit', 'churn_events') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

-- Delivering a round is no new decision, and those waiting for it are nobody's controls.
contacts as (

    select delivered.*
    from delivered
    where
        not exists (
            select 1
            from rounds
            where {{ churn_belongs_to_round(
                'delivered.customer_id', 'delivered.contact_date', 'rounds'
            ) }}
        )

),

campaign_days as (

    select
        contacts.contact_date as reference_date,
        {{ churn_median_moment('contacts.known_before') }} as known_before,
        bool_or(contacts.is_control) as lists_its_controls,
        {{ churn_hash_fraction("'" ~ churn_setting('seed') ~ "' || contacts.contact_date") }}
            as day_draw
    from contacts
    inner join run
        on
            {{ churn_window_start('contacts.contact_date') }} >= run.data_start
            and {{ churn_window_end('contacts.contact_date + 1') }} <= run.known_until
    where not {{ churn_has_gap_around('contacts.contact_date') }}
    group by contacts.contact_date
    having not bool_and(contacts.is_control)

),

purchase_gaps as (

    select
        customer_id,
        event_at as purchased_at,
        lead(event_at) over (partition by customer_id order by event_at) as next_purchased_at
    from events
    where is_purchase

),

customer_draws as (

    select
        *,
        {{ churn_hash_fraction("'sample' || customer_id") }} as draw
    from customers

),

customer_days as {{ churn_inlined() }} (

    select
        customer_draws.customer_id,
        campaign_days.reference_date,
        contacts.treatment,
        contacts.probability,
        coalesce(contacts.known_before, campaign_days.known_before) as known_before,
        case when contacts.is_control = false then 1 else 0 end as contacted,
        customer_draws.draw + campaign_days.day_draw as draw
    from customer_draws
    inner join campaign_days on customer_draws.first_seen_date <= campaign_days.reference_date
    left join contacts
        on
            customer_draws.customer_id = contacts.customer_id
            and campaign_days.reference_date = contacts.contact_date
    left join rounds
        on {{ churn_belongs_to_round(
            'customer_draws.customer_id', 'campaign_days.reference_date', 'rounds'
        ) }}
    where
        rounds.customer_id is null
        and not coalesce(contacts.is_mixed, campaign_days.lists_its_controls)

),

silences as {{ churn_inlined() }} (

    select
        customer_days.*,
        coalesce({{ churn_days_between(
            'purchase_gaps.purchased_at', 'customer_days.reference_date'
        ) }}, -1) as silent_days
    from customer_days
    left join purchase_gaps
        on
            customer_days.customer_id = purchase_gaps.customer_id
            and customer_days.known_before > purchase_gaps.purchased_at
            and customer_days.known_before
            <= coalesce(purchase_gaps.next_purchased_at, cast('9999-01-01' as timestamp))

),

cells as (

    select
        reference_date,
        silent_days,
        sum(contacted) as contacted,
        cast(count(*) as {{ churn_double() }}) as customers
    from silences
    group by reference_date, silent_days

),

-- With many campaign days the controls are sampled. A few are kept per contact, by day
-- and by length of silence, so a trigger such as "bought today" still finds its like.
sampling_rates as (

    select
        reference_date,
        silent_days,
        least(1, greatest(
            {{ limits.unsampled_days }}
            / (select cast(count(*) as {{ churn_double() }}) from campaign_days),
            {{ limits.controls_each }} * sum(contacted) over by_day
            / sum(customers) over by_day,
            {{ limits.controls_each }} * sum(contacted) over by_silence
            / sum(customers) over by_silence
        )) as sampling_rate
    from cells
    window by_day as (partition by reference_date), by_silence as (partition by silent_days)

),

sampled as (

    select
        silences.customer_id,
        silences.reference_date,
        silences.known_before,
        silences.treatment,
        silences.probability,
        case
            when campaign_days.lists_its_controls then 1 else sampling_rates.sampling_rate
        end as control_sampling_rate
    from silences
    inner join campaign_days on silences.reference_date = campaign_days.reference_date
    inner join sampling_rates
        on
            silences.reference_date = sampling_rates.reference_date
            and silences.silent_days = sampling_rates.silent_days
    where
        silences.treatment is not null
        or silences.draw - floor(silences.draw) < sampling_rates.sampling_rate

),

active as (

    {{ churn_active('sampled') }}

)

select
    sampled.customer_id,
    sampled.reference_date,
    sampled.known_before,
    coalesce(sampled.treatment, {{ churn_text(churn_setting('control_treatment')) }}) as treatment,
    sampled.probability,
    sampled.control_sampling_rate,
    cast(active.total_bought as {{ churn_double() }}) as window_revenue
from sampled
inner join active
    on
        sampled.customer_id = active.customer_id
        and sampled.reference_date = active.reference_date
