with arms as (

    select * from {{ ref('churn_bandit', 'churn_arms') }}

),

eligibility as (

    select * from {{ ref('churn_bandit', 'churn_eligibility') }}

),

logged_terms as (

    {{ churn_logged_terms(churn_logged_rows(churn_log_with_history())) }}

),

last_terms as (

    select
        *,
        row_number() over (
            partition by treatment_key
            order by reference_date desc, discount_rate asc, cost_if_retained asc
        ) as age_rank
    from logged_terms

),

vouched_terms as (

    select
        treatment_key,
        cost_if_retained,
        discount_rate
    from last_terms
    where age_rank = 1
    {% for name, terms in churn_setting('same_treatments').items() %}
        union all
        select
            treatment_key,
            {{ terms.cost_if_retained | float if 'cost_if_retained' in terms else 'cost_if_retained' }}
                as cost_if_retained,
            {{ terms.discount_rate | float if 'discount_rate' in terms else 'discount_rate' }}
                as discount_rate
        from last_terms
        where age_rank = 1 and treatment_key = {{ churn_name_key(churn_text(name | trim)) }}
    {% endfor %}

)

select
    arms.treatment,
    arms.cost,
    arms.cost_if_retained,
    arms.discount_rate,
    arms.capacity,
    arms.treatment in (select eligibility.treatment from eligibility) as is_restricted,
    case
        when
            last_terms.treatment_key is not null
            and not exists (
                select 1
                from vouched_terms
                where
                    vouched_terms.treatment_key = arms.treatment_key
                    and abs(vouched_terms.cost_if_retained - arms.cost_if_retained)
                    + abs(vouched_terms.discount_rate - arms.discount_rate) < 1e-6
            )
            then
                'The treatment ''' || arms.treatment || ''' was last issued with '
                || 'discount_rate ' || last_terms.discount_rate || ' and cost_if_retained '
                || last_terms.cost_if_retained || ', so its measured effect may no longer hold: '
                || 'give it a new name to learn it afresh or, if it is the same offer, set '
                || 'churn_same_treatments: {"' || arms.treatment || '": {discount_rate: '
                || arms.discount_rate || ', cost_if_retained: ' || arms.cost_if_retained
                || '}' || '}.'
    end as problem
from arms
left join last_terms on arms.treatment_key = last_terms.treatment_key and last_terms.age_rank = 1
where arms.is_assignable
