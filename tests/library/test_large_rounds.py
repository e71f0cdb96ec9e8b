"""A round that is planned from a sample and decided in batches, against one held whole."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from churn_bandit.decide.allocation import allocate, of_arm
from churn_bandit.decide.assignment import assign
from churn_bandit.decide.learning import Programme
from churn_bandit.decide.offers import Posteriors
from churn_bandit.decide.plans import make_plan
from churn_bandit.decide.policy import Lot
from churn_bandit.decide.round import Round

CUSTOMERS, STANDS_FOR = 120_000, 60
NAMES = ["email", "call", "discount"]


def round_of(budget, calls, is_alike=False):
    rng, shape = np.random.default_rng(0), (CUSTOMERS, 3)
    worth = rng.lognormal(5, 0.9 * (not is_alike), CUSTOMERS)
    uplift = rng.normal([0.01, 0.06, 0.05], 0.04 * (not is_alike), shape)
    sd = np.full(shape, 0.03)
    return Round(
        pd.DataFrame({"customer_id": range(CUSTOMERS), "lifetime_value": worth}).assign(
            window_revenue=worth / 3
        ),
        pd.DataFrame(
            {"treatment": NAMES, "cost": [0.5, 8, 1], "discount_rate": [0, 0, 0.1]}
        ).assign(capacity=[np.nan, calls, np.nan]),
        Posteriors(uplift, sd, sd, np.full(shape, 0.6)),
        rng.random(shape) < 0.9,
        budget,
        Programme(),
    )


def part(whole, rows):
    return replace(
        whole,
        customers=whole.customers[rows],
        posteriors=Posteriors(*(one[rows] for one in vars(whole.posteriors).values())),
        is_eligible=whole.is_eligible[rows],
    )


def in_batches(whole, batches=4, is_pilot=False):
    parts = [part(whole, slice(start, None, batches)) for start in range(batches)]
    sample = part(whole, slice(None, None, STANDS_FOR))
    sample = replace(sample, customers=sample.customers.assign(stands_for=STANDS_FOR))
    plan = make_plan(sample, lambda work: list(map(work, parts)), is_pilot)
    return plan, pd.concat(assign(one, plan) for one in parts).sort_index()


@pytest.mark.parametrize(
    ("budget", "calls", "is_alike"),
    [(60_000, 2000, False), (None, 80, False), (900, np.nan, False), (30_000, 500, True)],
)
def test_prices_from_passes_earn_what_the_exact_plan_does(budget, calls, is_alike):
    whole = round_of(budget, calls, is_alike)
    plan, assigned = in_batches(whole)
    arm = pd.Index(["control", *NAMES]).get_indexer(assigned["treatment"])[whole.is_open]
    lot, cost = Lot(plan.policy, whole.open_offers, whole.open_draws), whole.open_offers.cost
    left = whole.limits.after(arm * ~lot.is_sampled, cost)
    value, drawn = np.where(lot.is_sampled[:, None], lot.value, -np.inf), arm * lot.is_sampled
    queue = np.argsort(-assigned["surplus"].to_numpy()[whole.is_open])
    served = np.empty_like(arm)
    served[queue] = left.admit(drawn[queue], cost[queue])
    assert (served != drawn).sum() <= 3
    best = of_arm(value, allocate(value, cost, left).arm).sum()
    assert of_arm(value, served).sum() == pytest.approx(best, rel=1e-3)


def test_the_last_of_a_few_places_is_filled():
    whole = replace(round_of(None, 3), programme=Programme(exploration_rate=0))
    assert (in_batches(whole)[1]["treatment"] == "call").sum() in (3, 4)


def test_a_rare_explorers_chance_is_not_overstated():
    plan, assigned = in_batches(round_of(900, np.nan))
    explorers = assigned.query("reason == 'exploration' and treatment != 'control'")
    chance = plan.policy.exploration_rate * plan.policy.treated_share
    assert chance < 1 / 1000
    assert explorers["assignment_probability"].median() == pytest.approx(chance, rel=0.01)


def test_batches_do_not_matter():
    whole = round_of(60_000, 2000)
    pd.testing.assert_frame_equal(in_batches(whole, 3)[1], in_batches(whole, 7)[1])


@pytest.mark.parametrize("is_pilot", [False, True])
def test_stated_chances_are_how_often_it_happens(is_pilot):
    whole = round_of(60_000, 2000)
    assigned = in_batches(whole, is_pilot=is_pilot)[1]
    chances = pd.DataFrame(map(json.loads, assigned["arm_probabilities"]))
    arm = pd.Index(["control", *NAMES]).get_indexer(assigned["treatment"])
    queue = np.lexsort([assigned["random_rank"], -assigned["surplus"].fillna(np.inf)])
    arm[queue] = whole.limits.admit(arm[queue], whole.offers.cost[queue])
    for own, name in enumerate(NAMES, start=1):
        stated = chances[name]
        sums = pd.DataFrame({"gap": (arm == own) - stated, "variance": stated * (1 - stated)})
        sums = sums.groupby(pd.qcut(stated, 10, duplicates="drop"), observed=True).sum()
        assert (sums["gap"].abs() <= 3.5 * np.sqrt(sums["variance"]) + 1).all()
