with preview as (

    select * from {{ ref('churn_bandit', 'churn_preview') }}

),

audience as (

    select * from {{ ref('churn_bandit', 'churn_audience') }}

),

catalogue as (

    select * from {{ ref('churn_bandit', 'churn_catalogue') }}

),

eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

offered as (

    {{ churn_offered('eligibility') }}

),

-- Whoever may no longer be treated is struck off the previewed list, and nobody takes their place.
checked as (

    select
        preview.*,
        case
            when audience.excluded_because is not null then audience.excluded_because
            when catalogue.is_restricted and eligibility.customer_id is null then 'not eligible'
        end as struck_because,
        coalesce(preview.offered_treatments, '') <> coalesce(offered.treatments, '')
            as has_other_offers
    from preview
    inner join audience on preview.customer_id = audience.customer_id
    left join catalogue on preview.treatment = catalogue.treatment
    left join eligibility
        on
            preview.customer_id = eligibility.customer_id
            and preview.treatment = eligibility.treatment
    left join offered on preview.customer_id = offered.listed_id

)

select
    {{ churn_struck_columns('struck_because', unlearnt='has_other_offers') }},
    earlier_rows,
    basis,
    terms_digest
from checked
