with catalogue as (

    select * from {{ ref('churn_bandit', 'churn_stg_treatments') }}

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

    select
        catalogue.treatment,
        true as is_in_catalogue,
        catalogue.discount_rate > 0 or catalogue.cost_if_retained > 0 as is_price_cut
    from catalogue
    union
    select
        contacts.treatment,
        false as is_in_catalogue,
        false as is_price_cut
    from contacts
    inner join run on contacts.contacted_at < run.reference_date
    union
    select
        observations.treatment,
        false as is_in_catalogue,
        false as is_price_cut
    from observations
    inner join run on coalesce(observations.reference_date < run.reference_date, true)
    union
    select
        rounds.treatment,
        false as is_in_catalogue,
        false as is_price_cut
    from rounds
    where rounds.is_treated

)

select
    {{ churn_name_key('treatment') }} as treatment_key,
    coalesce(
        min(treatment) filter (where is_in_catalogue), min({{ churn_bytewise('treatment') }})
    ) as treatment,
    false as is_control,
    bool_or(is_in_catalogue) as is_in_catalogue,
    bool_or(is_price_cut) is true as is_price_cut
from spellings
where {{ churn_name_key('treatment') }} <> {{ churn_control_key() }}
group by 1
union all
select
    {{ churn_control_key() }} as treatment_key,
    {{ churn_text(churn_setting('control_treatment')) }} as treatment,
    true as is_control,
    true as is_in_catalogue,
    false as is_price_cut
