{% set this_round = ref('churn_bandit', 'churn_round') %}
{% set draws = ref('churn_bandit', 'churn_draws').render() %}

with eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

queue as (

    select * from {{ ref('churn_bandit', 'churn_queue') }}

),

offered as (

    {{ churn_offered('eligibility') }}

)

{% if churn_is_previewed(this_round) %}
    select * from {{ this }}
{% else %}
    select
        {{ churn_served_columns('draws', 'queue') }},
        offered.treatments as offered_treatments,
        this_round.earlier_rows,
        this_round.basis,
        coalesce((select min(catalogue.terms_digest) from catalogue), '') as terms_digest
    from {{ draws }} as draws
    cross join {{ this_round.render() }} as this_round
    left join queue on draws.customer_id = queue.customer_id
    left join offered on draws.customer_id = offered.listed_id
    where not {{ flags.EMPTY is true }}
{% endif %}
