"""Contacts sent daily by a trigger, where a careless timeline invents or hides an effect."""

import numpy as np
import pandas as pd
import pytest

START, DAYS, CUSTOMERS = pd.Timestamp("2024-01-01"), 240, 5000


def triggered_log(trigger, saves):
    """Customers leave unseen. A contact brings back the share `saves` of those who have left."""
    rng = np.random.default_rng(0)
    rate, is_alive = rng.uniform(0.03, 0.12, CUSTOMERS), np.ones(CUSTOMERS, dtype=bool)
    last_purchase, last_contact = np.full((2, CUSTOMERS), -999)
    events, contacts, effects = [], [], []
    for day in range(DAYS):
        is_alive &= rng.random(CUSTOMERS) > 0.004
        buys = is_alive & (rng.random(CUSTOMERS) < rate)
        last_purchase[buys] = day
        is_due = (day - last_purchase == trigger) & (day - last_contact > 30)
        is_sent = is_due & (rng.random(CUSTOMERS) < (0.3 if trigger > 5 else 0.05))
        last_contact[is_sent] = day
        if 31 <= day < DAYS - 31:
            stays = 1 - np.exp(-28.5 * rate)
            effects += list((saves * ~is_alive * stays)[is_sent])
        is_alive |= is_sent & (rng.random(CUSTOMERS) < saves)
        today = START + pd.Timedelta(days=day)
        events.append(
            pd.DataFrame(
                {"customer_id": np.flatnonzero(buys), "event_at": today + pd.Timedelta("10h")}
            )
        )
        contacts.append(
            pd.DataFrame(
                {
                    "customer_id": np.flatnonzero(is_sent),
                    "contacted_at": today + pd.Timedelta("11h"),
                }
            )
        )
    events = pd.concat(events).assign(amount=40, event_type="buy_order")
    contacts = pd.concat(contacts).assign(treatment="email")
    return events, contacts, np.mean(effects)


@pytest.mark.parametrize(
    ("trigger", "saves", "has_times"), [(0, 0, False), (2, 0, True), (25, 0.7, True)]
)
def test_the_effect_is_the_true_one(project, trigger, saves, has_times):
    events, contacts, truth = triggered_log(trigger, saves)
    if has_times:  # Opening the e-mail is its result, not a trait of the customer.
        opened = contacts["contacted_at"] + pd.Timedelta("1h")
        events = pd.concat(
            [events, contacts[["customer_id"]].assign(event_at=opened, event_type="open")]
        )
    else:
        contacts["contacted_at"] = contacts["contacted_at"].dt.normalize()
    project.load(events=events, contacts=contacts).run("+churn_treatment_effects", window_days=30)
    effect = project.table("churn_treatment_effects").iloc[0]
    assert abs(effect["naive_difference"] - truth) > 0.015
    assert effect["effect"] == pytest.approx(truth, abs=0.035)
    assert effect["effect_upper"] - effect["effect_lower"] < 0.08


def test_two_treatments_on_one_day_are_neither_arm_nor_control(project):
    events, contacts, _ = triggered_log(0, 0)
    both = contacts[contacts["contacted_at"].dt.month == 4].head(1)
    project.load(
        events=events, contacts=pd.concat([contacts, contacts, both.assign(treatment="call")])
    )
    decisions = project.run("+churn_contact_decisions", window_days=30).working(
        "churn_contact_decisions"
    )
    that_day = decisions[decisions["reference_date"] == both["contacted_at"].iloc[0].normalize()]
    assert set(that_day["treatment"]) == {"control", "email"}
    assert str(both["customer_id"].iloc[0]) not in set(that_day["customer_id"])
