{% set this_round = ref('churn_bandit', 'churn_round') %}
{% set draws = ref('churn_bandit', 'churn_draws') %}

with audience as (

    select * from {{ ref('churn_bandit', 'churn_audience') }}

),

catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

decided as (

    {% if flags.EMPTY %}
        select
            {{ churn_assignment_columns('logged') }},
            0 as earlier_rows,
            '' as basis,
            '' as terms_digest
        from ({{ churn_in_current_format(none) }}) as logged
    {% elif churn_is_previewed(this_round) %}
        select * from {{ this }}
    {% else %}
        select
            draws.*,
            this_round.*,
            {{ churn_text(local_md5(churn_terms_json())) }} as terms_digest
        from {{ draws.render() }} as draws
        cross join (select reference_date, earlier_rows, basis from {{ this_round }}) as this_round
    {% endif %}

),

-- Whoever may no longer be treated is struck off the previewed list, and nobody takes their place.
checked as (

    select
        decided.*,
        case
            when audience.excluded_because is not null then audience.excluded_because
            when catalogue.is_restricted and eligibility.customer_id is null then 'not eligible'
        end as struck_because
    from decided
    inner join audience on decided.customer_id = audience.customer_id
    left join catalogue on decided.treatment = catalogue.treatment
    left join eligibility
        on decided.customer_id = eligibility.customer_id and decided.treatment = eligibility.treatment

)

select
    {{ churn_struck_columns('struck_because') }},
    cast(earlier_rows as bigint) as earlier_rows,
    basis,
    terms_digest
from checked
