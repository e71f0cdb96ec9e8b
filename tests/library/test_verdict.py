import pandas as pd
import pytest

from churn_bandit.evidence.verdict import verdict


def row(policy, profit, gain, multiple=1.0):
    estimates = {
        name + end: middle + margin
        for name, middle in (("net_profit", profit), ("our_gain", gain))
        for end, margin in (("", 0), ("_lower", -100), ("_upper", 100))
    }
    return {
        "policy": policy,
        "budget_multiple": multiple,
        "budget": 50 * multiple,
        "customers_treated": 5,
    } | estimates


@pytest.mark.parametrize(
    ("ours", "risk", "cheaper_risk", "headline"),
    [
        (900, 300, 200, "The plan pays, and beats churn-risk targeting"),
        (900, 850, 200, "not yet shown to beat"),
        (900, 300, 850, "not yet shown to beat"),
        (300, 900, 200, "The plan pays, but churn-risk targeting did better"),
        (50, 900, 200, "inconclusive, and churn-risk targeting did better"),
        (50, 0, 0, "The evidence is inconclusive."),
        (-300, -300, 0, "the plan loses money"),
        (-300, 900, 0, "the plan loses money"),
    ],
)
def test_the_verdict_follows_the_intervals(ours, risk, cheaper_risk, headline):
    assert headline in verdict(**replayed(ours, risk, cheaper_risk)).reason


@pytest.mark.parametrize(
    ("earned", "tone", "headline"),
    [
        (-200, "poor", "Earlier rounds lost money."),
        (50, "poor", "Earlier rounds earned less than they promised."),
        (300, "mixed", "Earlier rounds earned less than they promised."),
        (850, "good", "Earlier rounds paid. The plan pays"),
    ],
)
def test_real_results_outweigh_a_good_replay(earned, tone, headline):
    results = closed(earned, forecasts=[900])
    said = verdict(**replayed(900, 300, 200) | {"results": results})
    assert said.tone == tone
    assert said.reason.startswith(headline)


def test_rounds_that_paid_outweigh_an_unclear_replay_but_do_not_hide_a_losing_one():
    results = closed(850)
    assert "experiment" in verdict(**replayed(50, 0, 0)).advice
    unclear, losing = (
        verdict(**replayed(ours, 0, 0) | {"results": results}) for ours in (50, -300)
    )
    assert (unclear.tone, losing.tone) == ("mixed", "poor")
    assert "experiment" not in unclear.advice
    assert "loses money" in losing.reason


def test_a_good_total_does_not_hide_a_round_that_has_just_lost():
    for profits, tone in (((1200, -300), "poor"), ((-300, 1200), "good")):
        assert verdict(**replayed(900, 300, 200) | {"results": closed(*profits)}).tone == tone


def test_a_closed_pilot_that_the_fit_has_not_seen_asks_for_training():
    unlearnt = {"results": closed(850), "effects": pd.DataFrame({"effect": []})}
    assert "Train again" in verdict(**replayed(0, 0, 0) | unlearnt).advice


@pytest.mark.parametrize(
    ("profits", "forecasts", "fell_short"),
    [
        ((400, 400), (500, 500), True),
        ((480, 480), (500, 500), False),
        ((600, 300), (None, 500), True),  # A pilot's gain hides nothing,
        ((-200, 500), (None, 500), False),  # and its loss breaks no promise.
    ],
)
def test_rounds_are_held_to_their_own_forecasts(profits, forecasts, fell_short):
    tables = replayed(900, 300, 200) | {"results": closed(*profits, forecasts=forecasts)}
    assert ("less than they promised" in verdict(**tables).reason) == fell_short


def test_a_pilots_loss_does_not_condemn_the_plan_that_learnt_from_it():
    for profits, forecasts in (((-5000,), (None,)), ((-5000, 900), (None, 900))):
        tables = replayed(900, 300, 200) | {"results": closed(*profits, forecasts=forecasts)}
        assert verdict(**tables).tone == "good"


def test_a_pilots_wide_interval_hides_no_broken_promise():
    results = closed(15_000, 50, forecasts=(None, 900))
    results.loc[[0, 2], "net_profit_upper"] += 12_000
    said = verdict(**replayed(900, 300, 200) | {"results": results})
    assert (said.tone, said.reason) == ("poor", "Planned rounds earned less than they promised.")


@pytest.mark.parametrize(("learning_cost", "tone"), [(0, "poor"), (40, "poor"), (60, "mixed")])
def test_trailing_the_rival_by_the_price_of_learning_is_no_alarm(learning_cost, tone):
    said = verdict(**replayed(900, 1050, 200) | {"learning_cost": learning_cost})
    assert said.tone == tone
    assert ("trails churn-risk targeting" in said.reason) == (tone == "mixed")


def closed(*profits, forecasts=None):
    rounds = [
        row("", profit, 0)
        | {"reference_date": day, "is_total": False, "predicted_net_profit": forecast}
        for day, (profit, forecast) in enumerate(zip(profits, forecasts or profits, strict=True))
    ]
    rounds = [one | {"is_pilot": one["predicted_net_profit"] is None} for one in rounds]
    planned = row("", sum(one["net_profit"] for one in rounds if not one["is_pilot"]), 0)
    total = row("", sum(profits), 0) | {f"planned_{name}": planned[name] for name in planned}
    return pd.DataFrame([*rounds, total | {"is_total": True}])


def test_an_empty_plan_is_not_called_inconclusive():
    tables = replayed(0, 0, 0)
    tables["policies"]["customers_treated"] = 0
    assert verdict(**tables).reason == "No offer is both affordable and worth its cost."


def replayed(ours, risk, cheaper_risk):
    values = [
        row("churn_bandit", ours, 0),
        row("churn risk", risk, ours - risk),
        row("churn risk", cheaper_risk, 0, multiple=0.5),
    ]
    return {
        "results": pd.DataFrame({"is_total": []}, dtype=bool),
        "policies": pd.DataFrame(values),
        "effects": pd.DataFrame({"effect": [0.1]}),
        "learning_cost": 0,
    }
