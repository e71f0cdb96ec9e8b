import json

import numpy as np
import pandas as pd
import pytest

from churn_bandit.decide import pilot, policy
from churn_bandit.decide.allocation import Limits, allocate, of_arm
from churn_bandit.decide.assignment import Round, assign
from churn_bandit.decide.offers import Offers, Posteriors
from churn_bandit.decide.probabilities import arm_probabilities


@pytest.mark.parametrize(("customers", "is_pilot"), [(12, False), (400, False), (400, True)])
def test_probabilities_match_frequencies_over_many_seeds(customers, is_pilot):
    rng, shape, replays = np.random.default_rng(1), (customers, 3), 500
    cost = np.tile([0.5, 2, 3], (customers, 1))
    is_allowed = rng.random(shape) < [1, 0.7, 0.9]
    offers = Offers(rng.normal(0, 3, shape) + cost, rng.uniform(0.2, 3, shape), cost, is_allowed)
    limits = Limits(0.7 * customers, np.array([np.inf, np.inf, customers // 12]))
    draws = [policy.Draws.fresh(offers, rng) for _ in range(replays)]
    if is_pilot:
        arms = [pilot.decide(limits, offers, one) for one in draws]
        stated = pilot.arm_probabilities(offers, limits, arms[0], seed=0)
    else:
        prices = [policy.price(offers, one, limits, 0.2) for one in draws]
        arms = [
            policy.decide_within(limits, offers, *one) for one in zip(draws, prices, strict=True)
        ]
        stated = arm_probabilities(offers, limits, prices[0], arms[0], 0)

    frequency = np.eye(4)[np.array(arms)].mean(axis=0)
    assert stated.sum(axis=1) == pytest.approx(1)
    assert (stated[:, 1:][~is_allowed] == 0).all()
    assert np.abs(stated - frequency).mean() < 0.015
    assert np.abs(stated - frequency).max() < 0.1
    assert stated.mean(axis=0) == pytest.approx(frequency.mean(axis=0), abs=0.01)


def test_deciding_by_prices_earns_what_solving_the_whole_round_does():
    rng, shape = np.random.default_rng(0), (5000, 3)
    cost = rng.uniform(0.5, 4, shape).round(2)
    offers = Offers(rng.normal(0, 3, shape), np.ones(shape), cost, rng.random(shape) < 0.9)
    limits, draws = Limits(2000, np.array([np.inf, 100, 400])), policy.Draws.fresh(offers, rng)
    prices, value = policy.price(offers, draws, limits, 0), draws.value(offers)
    arm = policy.decide_within(limits, offers, draws, prices)
    assert limits.after(arm, cost).is_respected
    assert (arm != policy.decide(offers, draws, prices)).sum() < 10
    best = of_arm(value, allocate(value, cost, limits).arm).sum()
    assert of_arm(value, arm).sum() == pytest.approx(best, rel=1e-3)


def decide(uplift, catalogue, sd=0.0, is_eligible=True, **rules):
    shape = np.shape(uplift)
    customers = pd.DataFrame(
        {"customer_id": range(shape[0]), "lifetime_value": 100, "window_revenue": 100}
    )
    beliefs = Posteriors(np.array(uplift), np.full(shape, sd), np.full(shape, 0.6))
    rules = Round("2025-01-01", 0, **rules)
    return assign(
        customers, pd.DataFrame(catalogue), beliefs, np.broadcast_to(is_eligible, shape), rules
    )


def test_a_discount_is_paid_to_everyone_who_stays():
    catalogue = {"treatment": ["10% off"], "cost": 0, "discount_rate": 0.1}
    assigned = decide([[0.2], [0.05]], catalogue, exploration_rate=0)
    assert assigned["expected_net_value"].tolist() == pytest.approx([90 * 0.8 - 100 * 0.6, 0])
    assert assigned["reason"].tolist() == ["best value", "not worth the cost"]
    assert json.loads(assigned["arm_probabilities"][0]) == {"control": 0, "10% off": 1}


def test_a_zero_budget_still_buys_what_is_free():
    catalogue = {"treatment": ["call", "note"], "cost": [1, 0]}
    is_eligible = [[True, True], [True, False], [False, False]]
    assigned = decide(
        [[0.3, 0.1]] * 3, catalogue, is_eligible=is_eligible, budget=0, exploration_rate=0
    )
    assert assigned["treatment"].tolist() == ["note", "control", "control"]
    assert assigned["reason"].tolist() == ["best value", "over budget", "not eligible"]


def test_any_top_cut_holds_its_share_of_random_picks():
    uplift = np.random.default_rng(0).normal(0.02, 0.05, (20_000, 1))
    assigned = decide(
        uplift, {"treatment": ["call"], "cost": 1}, 0.01, budget=6000, exploration_rate=0.1
    )
    ranked = assigned.dropna(subset="priority").sort_values("priority")
    assert ranked["priority"].tolist() == list(range(1, 6001))
    for top in (1000, 6000):
        assert (ranked["reason"][:top] == "exploration").mean() == pytest.approx(0.1, abs=0.025)
