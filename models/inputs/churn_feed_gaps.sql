-- depends_on: {{ ref('churn_bandit', 'churn_run') }}

with days as (

    select * from {{ ref('churn_bandit', 'churn_feed_days') }}

),

feeds as (

    select * from {{ ref('churn_bandit', 'churn_feeds') }}

)

select
    days.feed,
    days.feed_date - days.days_since_like + 1 as starts_on,
    days.feed_date as ends_before
from days
inner join feeds on days.feed = feeds.feed
where
    days.is_busy
    and {{ churn_is_too_silent('feeds', 'days.days_since_like - 1') }}
    and days.feed_date < feeds.ends_before
    -- A business may stop selling for a while, but its customers do not stop leaving.
    and days.feed <> 'subscription starts'
