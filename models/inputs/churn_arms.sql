-- depends_on: {{ ref('churn_bandit', 'churn_input_checks') }}

with catalogue as (

    select
        {{ churn_name_key('treatment') }} as treatment_key,
        *
    from (select distinct * from {{ ref('churn_bandit', 'churn_stg_treatments') }}) as treatments

),

contacts as (

    select * from {{ ref('churn_bandit', 'churn_stg_contacts') }}

),

observations as (

    select * from {{ ref('churn_bandit', 'churn_stg_observations') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

spellings as (

    select contacts.treatment
    from contacts
    inner join run on contacts.contacted_at < run.reference_date
    union
    select observations.treatment
    from observations
    inner join run on coalesce(observations.reference_date < run.reference_date, true)
    union
    select rounds.treatment
    from rounds
    where rounds.is_treated
    union
    select catalogue.treatment from catalogue

),

named as (

    select
        {{ churn_name_key('treatment') }} as treatment_key,
        min(treatment collate "C") as treatment
    from spellings
    where {{ churn_name_key('treatment') }} <> {{ churn_control_key() }}
    group by 1
    union all
    select
        {{ churn_control_key() }} as treatment_key,
        {{ churn_text(churn_setting('control_treatment')) }} as treatment

),

arms as (

    select
        named.treatment_key,
        named.treatment as found_name,
        catalogue.treatment as catalogue_name,
        catalogue.cost,
        catalogue.cost_if_retained,
        catalogue.discount_rate,
        catalogue.capacity,
        catalogue.is_active,
        named.treatment_key = {{ churn_control_key() }} as is_control
    from named
    left join catalogue on named.treatment_key = catalogue.treatment_key

)

select
    treatment_key,
    case
        when is_control then found_name else coalesce(catalogue_name, found_name)
    end as treatment,
    is_control,
    catalogue_name is not null as is_in_catalogue,
    catalogue_name is not null and not is_control and coalesce(is_active, true) as is_assignable,
    cost,
    coalesce(cost_if_retained, 0) as cost_if_retained,
    coalesce(discount_rate, 0) as discount_rate,
    capacity,
    case
        when count(*) over () > {{ churn_limits().treatments + 1 }}
            then
                'There are ' || count(*) over () - 1 || ' different treatments and the limit is '
                || '{{ churn_limits().treatments }}: name the kind of treatment (email, call), '
                || 'not each campaign.'
    end as problem
from arms
