{{ config(post_hook='{{ churn_bandit.churn_stop_on_problem(this) }}') }}
-- depends_on: {{ ref('churn_bandit', 'churn_round') }}

with posteriors as (

    select * from {{ ref('churn_bandit', 'churn_uplift_posteriors') }}

),

treatments as (

    {{ churn_stage('treatments') }}

),

catalogue as (

    select
        treatment,
        {{ churn_name_key('treatment') }} as treatment_key,
        coalesce(cost_if_retained, 0) as cost_if_retained,
        coalesce(discount_rate, 0) as discount_rate,
        coalesce(is_active, true) and {{ churn_name_key('treatment') }} <> {{ churn_control_key() }}
            as is_assignable
    from treatments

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

),

scored as (

    select distinct treatment from posteriors

),

problems as (

    {{ churn_treatment_problems('treatments') }}

    union all
    select problem
    from ({{ churn_stale_feeds('least(run.reference_date, ' ~ churn_today() ~ ')') }}) as stale
    where {{ churn_setting('issue') }}

    union all
    select
        'In the eligibility input, column treatment has the value '''
        || coalesce(listed.treatment, '')
        || ''', which is not in the treatments input: correct the name.' as problem
    from (select distinct treatment from ({{ churn_stage('eligibility') }}) as staged) as listed
    left join catalogue on {{ churn_name_key('listed.treatment') }} = catalogue.treatment_key
    where catalogue.treatment is null

    union all
    select
        'The stored fit does not know the treatment ''' || catalogue.treatment
        || ''': build again with tag:churn_train.' as problem
    from catalogue
    cross join scored
    where catalogue.is_assignable
    group by catalogue.treatment
    having not bool_or({{ churn_name_key('scored.treatment') }} = catalogue.treatment_key)

    union all
    select
        'The treatment ''' || catalogue.treatment || ''' was last issued with discount_rate '
        || last_terms.discount_rate || ' and cost_if_retained ' || last_terms.cost_if_retained
        || ', so its measured effect may no longer hold: give it a new name to learn it afresh '
        || 'or, if it is the same offer, set churn_same_treatments: {"' || catalogue.treatment
        || '": {discount_rate: ' || catalogue.discount_rate || ', cost_if_retained: '
        || catalogue.cost_if_retained || '}' || '}.' as problem
    from catalogue
    inner join last_terms
        on catalogue.treatment_key = last_terms.treatment_key and last_terms.age_rank = 1
    left join vouched_terms
        on
            catalogue.treatment_key = vouched_terms.treatment_key
            and abs(vouched_terms.cost_if_retained - catalogue.cost_if_retained)
            + abs(vouched_terms.discount_rate - catalogue.discount_rate) < 1e-6
    where catalogue.is_assignable and vouched_terms.treatment_key is null

)

select problem from problems
where problem is not null
