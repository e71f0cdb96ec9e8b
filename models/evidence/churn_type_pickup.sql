{% set types = ['persuadable', 'sure_thing', 'lost_cause', 'sleeping_dog'] %}

with customer_types as (

    select * from {{ ref('churn_bandit', 'churn_customer_types') }}

),

scores as (

    select * from {{ ref('churn_bandit', 'churn_scores') }}

),

scores_sample as (

    {{ churn_sample('scores', churn_limits().pickup_rows) }}

),

sampled as (

    select
        customer_types.*,
        scores_sample.churn_probability
    from customer_types
    inner join scores_sample on customer_types.customer_id = scores_sample.customer_id

),

scored as (

    select
        *,
        'uplift' as ranking,
        persuadable - sleeping_dog as score
    from sampled
    union all
    select
        *,
        'churn risk' as ranking,
        churn_probability as score
    from sampled

),

ranked as (

    select
        *,
        -- Tied customers share a decile.
        ceil(10 * cume_dist() over (partition by treatment, ranking order by score desc)) as decile
    from scored

),

deciles as (

    select
        treatment,
        ranking,
        cast(decile as integer) as decile,
        {% for type in types %}
            sum(cast({{ type }} as decimal(18, 9))) as {{ type }},
        {% endfor %}
        count(*) as customers
    from ranked
    group by treatment, ranking, decile

),

reached as (

    select
        treatment,
        ranking,
        decile,
        {% for type in types %}
            {{ churn_ratio('sum(' ~ type ~ ') over so_far', 'sum(' ~ type ~ ') over in_all') }}
                as {{ type }},
        {% endfor %}
        {{ churn_ratio('sum(customers) over so_far', 'sum(customers) over in_all') }}
            as targeted_share
    from deciles
    window
        in_all as (partition by treatment, ranking),
        so_far as (partition by treatment, ranking order by decile)

)

{% for type in types %}
    select
        treatment,
        ranking,
        '{{ type | replace("_", " ") }}' as customer_type,
        decile,
        targeted_share,
        {{ type }} as share_reached
    from reached
    {% if not loop.last %} union all {% endif %}
{% endfor %}
