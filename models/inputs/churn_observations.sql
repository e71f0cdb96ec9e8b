{% set staged = ref('churn_bandit', 'churn_stg_observations') %}
{% set features = churn_feature_columns(staged) %}

with copies as (

    select * from {{ ref('churn_bandit', 'churn_observation_copies') }}

),

arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

rounds as (

    select * from {{ ref('churn_bandit', 'churn_earlier_rounds') }}

),

run as (

    select * from {{ ref('churn_bandit', 'churn_run') }}

),

hashed as (

    select
        *,
        case when customer_id is null then {{ churn_row_hash(staged) }} end as row_hash,
        (select count(listed.treatment) from {{ staged.render() }} as listed) = 0
            as is_customer_list
    from {{ staged }}

),

numbered as (

    select
        *,
        row_number() over (partition by row_hash, customer_id order by row_hash) as copy_number
    from hashed

),

identified as (

    select
        numbered.*,
        coalesce(numbered.customer_id, numbered.row_hash || '-' || numbered.copy_number)
            as observed_id
    from numbered
    left join copies on numbered.row_hash = copies.row_hash
    where numbered.customer_id is not null or numbered.copy_number <= copies.customers

),

-- A list of customers shows no treatments, so they had none but those issued here.
treated as (

    select
        identified.*,
        {{ churn_name_key('identified.treatment') }} as listed_key,
        coalesce(rounds.treatment_key, {{ churn_control_key() }}) as issued_key
    from identified
    left join rounds
        on
            identified.observed_id = rounds.customer_id
            and identified.reference_date = rounds.reference_date

),

observed as (

    select distinct
        treated.observed_id as customer_id,
        treated.reference_date,
        arms.treatment,
        arms.is_control,
        treated.is_customer_list,
        treated.probability,
        treated.lifetime_value,
        treated.window_revenue,
        {{ features }}
        cast(treated.retained as integer) as retained
    from treated
    inner join arms
        on arms.treatment_key = case
            when treated.is_customer_list then treated.issued_key else treated.listed_key
        end
    inner join run on coalesce(treated.reference_date < run.reference_date, true)

),

ranked as (

    select
        *,
        row_number() over (
            partition by customer_id, reference_date
            order by
                retained is null, is_control, {{ features }} treatment, retained,
                probability, lifetime_value, window_revenue
        ) as repeat_number,
        reference_date is not null and min(treatment) over decided <> max(treatment) over decided
            as is_mixed
    from observed
    window decided as (partition by customer_id, reference_date)

)

select
    {{ churn_decision_id('campaign', "customer_id || '#' || repeat_number", 'reference_date') }}
        as decision_id,
    customer_id,
    reference_date,
    treatment,
    is_control,
    is_customer_list,
    is_mixed,
    probability,
    lifetime_value,
    window_revenue,
    {{ features }}
    case when not is_mixed then retained end as retained
from ranked
-- Without dates, a customer's different rows are different decisions.
where repeat_number = 1 or (reference_date is null and not is_customer_list)
