-- depends_on: {{ ref('churn_bandit', 'churn_decide_checks') }}

with arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

treatments as (

    select distinct * from ({{ churn_stage('treatments') }}) as staged

),

restricted as (

    select distinct {{ churn_name_key('treatment') }} as treatment_key
    from ({{ churn_stage('eligibility', as_given=true) }}) as staged

),

awaited as (

    select
        {{ churn_name_key('delivery.treatment') }} as treatment_key,
        sum(delivery.issued) as customers
    from {{ ref('churn_bandit', 'churn_round_delivery').render() }} as delivery
    inner join {{ ref('churn_bandit', 'churn_round').render() }} as this_round
        on {{ churn_window_end('delivery.reference_date') }} > this_round.reference_date
    where delivery.is_carried_out
    group by {{ churn_name_key('delivery.treatment') }}

),

catalogue as (

    select
        coalesce(arms.treatment_key, {{ churn_name_key('treatments.treatment') }})
            as treatment_key,
        coalesce(arms.treatment, treatments.treatment) as treatment,
        treatments.treatment is not null and coalesce(treatments.is_active, true)
            as is_assignable,
        treatments.cost,
        coalesce(treatments.cost_if_retained, 0) as cost_if_retained,
        coalesce(treatments.discount_rate, 0) as discount_rate,
        treatments.capacity,
        restricted.treatment_key is not null as is_restricted
    from arms
    full join treatments on arms.treatment_key = {{ churn_name_key('treatments.treatment') }}
    left join restricted on {{ churn_name_key('treatments.treatment') }} = restricted.treatment_key
    where arms.is_control is not true

),

scored as (

    select
        treatment,
        max(treated_decisions) as treated_decisions
    from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}
    group by treatment

),

terms as (

    select
        md5(coalesce({{ churn_joined(
            "concat_ws(' ', treatment, cost, cost_if_retained, discount_rate, capacity, is_restricted)",
            ',',
            'treatment_key'
        ) }}, '')) as terms_digest
    from catalogue
    where is_assignable

)

select
    catalogue.*,
    cast(row_number() over (order by catalogue.treatment_key) as integer) as ordinal,
    scored.treatment as scored_as,
    coalesce(scored.treated_decisions, 0) as learnt_from,
    coalesce(awaited.customers, 0) as awaiting_results,
    terms.terms_digest
from catalogue
cross join terms
left join scored on catalogue.treatment_key = {{ churn_name_key('scored.treatment') }}
left join awaited on catalogue.treatment_key = awaited.treatment_key
