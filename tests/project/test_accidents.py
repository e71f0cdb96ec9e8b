"""Ordinary accidents in a log give the clean log's result, or stop the run."""

import numpy as np
import pandas as pd
import pytest

from churn_bandit.simulation.telecom import simulate_telecom
from tests.harness import assert_same
from tests.samples import CATALOGUE, log_inputs

CHECKS = "+churn_timeline_checks"


def shop_log(days=730, customers=600):
    """Nobody ever leaves, and a few orders have a line twice."""
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(days * 86_400, size=20 * days))
    events = pd.DataFrame(
        {
            "customer_id": [f"c{one}" for one in rng.integers(customers, size=len(seconds))],
            "event_at": pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds, "s"),
            "event_type": "buy_order",
            "amount": rng.integers(30, 90, len(seconds)),
        }
    )
    return pd.concat([events, events.sample(frac=0.03, random_state=0)], ignore_index=True)


LOG = shop_log()
DAY = LOG["event_at"]
MONTHLY = LOG.assign(event_at=DAY.dt.to_period("M").dt.start_time)[DAY > "2024-03-01"]


def spend(warehouse, events, **settings):
    warehouse.load(events=events).run("+churn_events", **settings)
    return warehouse.working("churn_events").groupby("customer_id")["amount"].sum().astype(float)


def test_reloads_count_once_and_chance_repeats_stay(warehouse):
    overlap = LOG[DAY.between("2024-03-10 13:00", "2024-04-20 02:00")]
    clean = LOG.groupby("customer_id")["amount"].sum()
    views = LOG.assign(event_type="view", event_at=DAY + pd.Timedelta("1min"))
    keyed = LOG.assign(event_id=LOG.index)
    for copies in ([LOG], [LOG, overlap], [LOG, LOG, overlap, views], [LOG, keyed]):
        assert spend(warehouse, pd.concat(copies)).to_dict() == clean.to_dict()


def test_a_rare_type_is_reloaded_with_the_rest(project):
    log = pd.concat([LOG, LOG[::50].assign(event_type="Sales Return", amount=5)])
    again = log[log["event_at"].between("2024-03-10", "2024-04-01")]
    assert spend(project, pd.concat([log, again])).sum() == LOG["amount"].sum() - 5 * len(LOG[::50])


def test_a_guest_id_is_seen_in_a_log_of_dates(project):
    log = shop_log(days=200, customers=100)
    log = pd.concat([log, log.assign(customer_id="0")])
    totals = spend(project, log.assign(event_at=log["event_at"].dt.normalize()))
    assert len(totals) == 100
    assert "0" not in totals


def test_an_event_id_tells_a_retry(warehouse):
    keyed = LOG.assign(event_id=LOG.index)
    retries = keyed[::50].assign(event_at=lambda rows: rows["event_at"] + pd.Timedelta("3s"))
    assert spend(warehouse, pd.concat([keyed, retries])).sum() == LOG["amount"].sum()

    warehouse.load(events=pd.concat([keyed, keyed[:1].assign(amount=1)]))
    assert "event_id '0' is on rows that differ" in warehouse.refusal("+churn_events")
    warehouse.run("+churn_events", columns={"events": {"event_id": None}})


def test_refunds_and_ids_that_are_nobody(warehouse):
    def rows(customer, *lines):
        return pd.DataFrame(lines, columns=["event_type", "amount"]).assign(
            customer_id=customer, event_at=pd.Timestamp("2024-06-01")
        )

    bought = ("buy_order", 100)
    others = [
        rows("negative", bought, ("adjustment", -100)),
        rows("positive", bought, ("Refund", 40)),
        rows("cart", bought, ("remove_from_cart", -100)),
        *(rows(name, bought) for name in ("NULL", "n/a", "Guest")),
        LOG[::10].assign(customer_id="99999"),
    ]
    totals = spend(warehouse, pd.concat([LOG, *others]))
    assert totals.drop(LOG["customer_id"]).to_dict() == {"negative": 0, "positive": 60, "cart": 100}


def test_currencies_and_rounded_ids_stop_the_run(warehouse):
    warehouse.load(events=LOG.assign(Currency=np.where(LOG.index == 7, "JPY", "usd")))
    assert "more than one currency (JPY, USD)" in warehouse.refusal("+churn_events")
    warehouse.load(events=LOG.assign(customer_id=2.0**53 + LOG.index))
    assert "export the ids as text" in warehouse.refusal("+churn_events")


@pytest.mark.parametrize("events", [LOG, LOG[::10], MONTHLY], ids=["busy", "quiet", "monthly"])
def test_a_stray_row_does_not_move_the_decision(warehouse, events):
    stray = events[:6].assign(event_at=pd.to_datetime(["2025-04-30", "2022-03-01"] * 3))
    run = warehouse.load(events=events).run(CHECKS).working("churn_run")
    warehouse.load(events=pd.concat([events, stray]))
    assert_same(warehouse.run(CHECKS).working("churn_run"), run)
    assert "look like a churner" in warehouse.refusal(CHECKS, reference_date="2025-05-01")


def test_a_gap_makes_no_churners(warehouse):
    def churn_rate(**settings):
        warehouse.run("+churn_targets +churn_data_quality", window_months=2, **settings)
        return warehouse.table("churn_targets").groupby("reference_date")["churned"].mean().max()

    warehouse.load(events=LOG[~DAY.between("2023-09-05", "2023-10-20")])
    assert churn_rate() < 0.2
    assert "2023-09-05 to 2023-10-19" in set(warehouse.table("churn_data_quality")["example"])
    assert churn_rate(longest_silence_days=60) > 0.4

    warehouse.load(events=LOG[~DAY.between("2024-11-01", "2024-12-01")])
    assert "a gap from 2024-11-01 to 2024-11-30" in warehouse.refusal(CHECKS)


def test_a_feed_is_judged_by_its_own_rhythm(project):
    assert project.load(events=MONTHLY).run(CHECKS).working("churn_feed_gaps").empty
    views_go_on = LOG.assign(event_type=np.where(DAY > "2024-12-01", "view", "buy_order"))
    assert "The purchases end on 2024-11-30" in project.load(events=views_go_on).refusal(CHECKS)


def test_nothing_is_issued_from_a_stale_log(project):
    project.load(events=LOG, treatments=CATALOGUE)
    late = {"reference_date": "2025-01-21", "budget": 100, "margin_rate": 0.3}
    project.run("+churn_decide_checks", **late)
    assert "stopped loading" in project.refusal("churn_decide_checks", issue=True, **late)


def test_billing_that_lags_usage_stops_the_run(project):
    telecom = simulate_telecom(3000)
    cut, billing = telecom.events["event_at"].max() - pd.Timedelta("100D"), telecom.subscriptions
    project.load(subscriptions=billing, events=telecom.events).run(CHECKS)
    lagging = billing.assign(ended_at=billing["ended_at"].where(billing["ended_at"] < cut))
    project.load(subscriptions=lagging[lagging["started_at"] < cut])
    assert "The subscription ends end on" in project.refusal(CHECKS)


def test_ends_written_in_advance_do_not_hide_a_lag(project):
    uses = shop_log(customers=300).assign(event_type="login")
    starts = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(300) % 30, "D")
    terms = pd.concat(
        pd.DataFrame({"customer_id": [f"c{one}" for one in range(300)]}).assign(
            started_at=starts + pd.Timedelta(days=30 * term),
            ended_at=starts + pd.Timedelta(days=30 * term + 30),
        )
        for term in range(25)
    )
    project.load(subscriptions=terms[terms["started_at"] < "2024-12-31"], events=uses).run(CHECKS)
    project.load(subscriptions=terms[terms["started_at"] < "2024-12-06"])
    assert "The subscription starts end on 2024-12-05" in project.refusal(CHECKS)


def test_the_order_within_a_day_is_asked_for_where_it_matters(warehouse):
    inputs, training = log_inputs(customers=500), "+churn_uplift_training"
    contacts = inputs["contacts"]
    opens = contacts[["customer_id"]].assign(
        event_at=contacts["contacted_at"] + pd.Timedelta("2h"), event_type="open"
    )
    warehouse.load(**inputs | {"events": pd.concat([inputs["events"], opens])})
    timed = warehouse.run(training).working("churn_uplift_training")

    warehouse.load(contacts=contacts.assign(contacted_at=contacts["contacted_at"].dt.normalize()))
    assert "set churn_same_day_events" in warehouse.refusal(training)
    told = warehouse.run(training, same_day_events="after").working("churn_uplift_training")
    assert_same(told, timed)
    warehouse.load(events=inputs["events"]).run(training)
