{% set types = ['persuadable', 'sure_thing', 'lost_cause', 'sleeping_dog'] %}

with customer_types as (

    select * from {{ ref('churn_bandit', 'churn_customer_types') }}

),

scores as (

    select * from {{ ref('churn_bandit', 'churn_scores') }}

),

scored as (

    select
        customer_types.*,
        'uplift' as ranking,
        customer_types.persuadable - customer_types.sleeping_dog as score
    from customer_types
    union all
    select
        customer_types.*,
        'churn risk' as ranking,
        scores.churn_probability as score
    from customer_types
    inner join scores on customer_types.customer_id = scores.customer_id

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
