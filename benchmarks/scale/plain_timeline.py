"""The features written the plain way, one set of aggregate subqueries per reference date."""

import json
import time

import pandas as pd

from tests.harness import Project, assert_same

_WINDOW = {
    "products_seen": "count(product_id)",
    "distinct_products": "count(distinct product_id)",
    **{f"distinct_categories_{level}": f"count(distinct category_{level})" for level in range(3)},
    "distinct_sellers": "count(distinct seller_id)",
    "amount_bought": "coalesce(sum(amount), 0)",
    "items_bought": "coalesce(sum(items), 0)",
    "purchases": "count(distinct purchase_id)",
}
_PURCHASE_DATE = "case when is_purchase then event_date end"


def _features_at(date: str, schema: str) -> str:
    day, work = f"cast('{date}' as date)", f"{schema}_churn_work"
    events = f"from {work}.churn_events where event_at < {day}"
    window = ", ".join(f"cast({sql} as float8) as {name}" for name, sql in _WINDOW.items())
    trends = ", ".join(
        f"w.{name}, coalesce(r.{name}, 0) / case when w.{name} > 0 then w.{name} end {name}_trend"
        for name in _WINDOW
    )
    return f"""
        select customer_id, {day} as reference_date, {trends},
            lifetime_amount, lifetime_purchases, tenure_days,
            lifetime_amount / tenure_days as amount_per_day,
            lifetime_purchases / tenure_days as purchases_per_day,
            days_since_last_purchase, days_since_last_event, usual_purchase_gap_days,
            coalesce(earlier_contacts, 0) as earlier_contacts, days_since_last_contact
        from (
            select customer_id, {window} {events} and event_at >= {day} - interval '4 month'
            group by 1 having sum(amount) >= 30
        ) as w
        left join (
            select customer_id, {window} {events} and event_at >= {day} - interval '1 month'
            group by 1
        ) as r using (customer_id)
        left join (
            select customer_id, cast(sum(amount) as float8) as lifetime_amount,
                cast(count(distinct purchase_id) as float8) as lifetime_purchases,
                {day} - min(event_date) as tenure_days,
                {day} - max({_PURCHASE_DATE}) as days_since_last_purchase,
                {day} - max(event_date) as days_since_last_event,
                cast(max({_PURCHASE_DATE}) - min({_PURCHASE_DATE}) as float8)
                    / nullif(count(distinct {_PURCHASE_DATE}) - 1, 0) as usual_purchase_gap_days
            {events} group by 1
        ) as l using (customer_id)
        left join (
            select customer_id, count(*) as earlier_contacts,
                {day} - max(contact_date) as days_since_last_contact
            from {work}.churn_contacts where contact_date < {day} group by 1
        ) as c using (customer_id)
    """


def compare(project: Project) -> pd.Series:
    """After a build: seconds for our models and for the plain way, whose rows must be equal."""
    ours = "churn_first_seen churn_event_history churn_active_clients churn_features"
    project.dbt("run", "--quiet", "--threads", "1", "--select", ours)
    results = json.loads((project.folder / "target/run_results.json").read_text())["results"]
    dates = project.query(
        f"select reference_date from {project.schema}_churn_work.churn_reference_dates"
    )
    started = time.perf_counter()
    for index, date in enumerate(dates["reference_date"].dt.date):
        destination = "insert into plain" if index else "create table plain as"
        project.execute(f"{destination} {_features_at(date, project.schema)}")
    plain = time.perf_counter() - started
    assert_same(project.table("plain"), project.table("churn_features"))
    return pd.Series({"ours": sum(one["execution_time"] for one in results), "the other": plain})
