import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from churn_bandit.decide.allocation import Limits, allocate, of_arm
from churn_bandit.decide.assignment import assign
from churn_bandit.decide.learning import Programme, plan_round
from churn_bandit.decide.offers import Offers, Posteriors
from churn_bandit.decide.pilot import Pilot
from churn_bandit.decide.plans import make_plan
from churn_bandit.decide.policy import Draws, Lot
from churn_bandit.decide.probabilities import arm_probabilities
from churn_bandit.decide.round import Round

MONTHLY = {"rounds_per_cooldown": 4, "is_first_round": False}


def offers_of(mean, sd, cost, is_allowed):
    return Offers(
        mean, sd, 0.8 * sd, np.full(mean.shape, 0.7), np.full((len(mean), 1), 100), cost, is_allowed
    )


@pytest.mark.parametrize(
    ("customers", "learning_share", "is_pilot"),
    [(12, 0.5, False), (400, 0.5, False), (400, 0.1, False), (400, 0.5, True)],
)
def test_probabilities_match_frequencies_over_many_seeds(customers, learning_share, is_pilot):
    rng, shape, replays = np.random.default_rng(1), (customers, 3), 400
    cost = np.tile([0.5, 2, 3], (customers, 1))
    is_allowed = rng.random(shape) < [1, 0.7, 0.9]
    offers = offers_of(rng.normal(0, 3, shape) + cost, rng.uniform(0.2, 3, shape), cost, is_allowed)
    limits = Limits(0.7 * customers, np.array([np.inf, np.inf, customers // 12]))
    draws = [Draws.fresh(offers, rng) for _ in range(replays)]
    if is_pilot:
        pilot = Pilot.of(offers, limits)
        arms = [pilot.decide(limits, offers, one) for one in draws]
        stated = pilot.arm_probabilities(offers, limits, arms[0], seed=0)
    else:
        programme = Programme(0.2, learning_share, learnt_from=np.array([1e4, 0, 1e4]), **MONTHLY)
        policy = plan_round(offers, offers, limits, programme)
        assert min(policy.trial_rate[1], policy.reserve.least) > 0
        lots = [Lot(policy, offers, one) for one in draws]
        arms = [lot.decide_within(limits, lot.price(limits)) for lot in lots]
        stated = arm_probabilities(lots[0], limits, lots[0].price(limits), arms[0], 0)

    frequency = np.eye(4)[np.array(arms)].mean(axis=0)
    assert stated.sum(axis=1) == pytest.approx(1)
    assert (stated[:, 1:][~is_allowed] == 0).all()
    assert stated[:, 0].min() >= 0.05
    assert stated[np.arange(customers), arms[0]].min() > 0
    assert np.abs(stated - frequency).mean() < 0.015
    # Both are averages over replays: 80 of them, or more, for the stated chances.
    error = np.sqrt(frequency * (1 - frequency) * (1 / 80 + 1 / replays))
    assert (np.abs(stated - frequency) < 0.02 + 3.5 * error).all()
    assert stated.mean(axis=0) == pytest.approx(frequency.mean(axis=0), abs=0.01 + 0.1 / customers)


@pytest.mark.parametrize(
    "limits", [Limits(3000, np.full(2, np.inf)), Limits(10_000, np.array([np.inf, 600]))]
)
def test_a_pilot_rations_by_value_at_risk_and_leaves_nobody_out(limits):
    risk, cost = np.repeat([0, 0.1, 0.5], 3000)[:, None], np.tile([0, 5.0], (9000, 1))
    offers = replace(offers_of(-cost, 0 * cost, cost, cost >= 0), retention=np.tile(1 - risk, 2))
    pilot, draws = Pilot.of(offers, limits), Draws.fresh(offers, np.random.default_rng(0))
    arm = pilot.decide(limits, offers, draws)
    stated = pilot.arm_probabilities(offers, limits, arm, seed=0)[::3000]
    assert 550 < (arm == 2).sum() <= 600
    assert stated == pytest.approx(np.eye(3)[arm].reshape(3, -1, 3).mean(axis=1), abs=0.025)
    assert stated[:, 1] == pytest.approx(1 / 3, abs=0.01)  # The free one is not rationed.
    assert stated[:, 2] / stated[0, 2] == pytest.approx([1, 2, 6])


def test_deciding_by_prices_earns_what_solving_the_whole_round_does():
    rng, shape = np.random.default_rng(0), (5000, 3)
    cost = rng.uniform(0.5, 4, shape).round(2)
    offers = offers_of(rng.normal(0, 3, shape), np.ones(shape), cost, rng.random(shape) < 0.9)
    limits, draws = Limits(2000, np.array([np.inf, 100, 400])), Draws.fresh(offers, rng)
    policy = plan_round(offers, offers, limits, Programme(exploration_rate=0))
    lot = Lot(policy, offers, draws)
    prices = lot.price(limits)
    arm = lot.decide_within(limits, prices)
    assert limits.after(arm, cost).is_respected
    assert (arm != lot.decide(prices)).sum() < 10
    value = np.where(lot.is_sampled[:, None], lot.value, -np.inf)
    best = of_arm(value, allocate(value, cost, limits).arm).sum()
    assert of_arm(value, arm).sum() == pytest.approx(best, rel=1e-3)


def round_of(uplift, catalogue, sd=0.0, is_eligible=True, budget=None, value=100, **programme):
    shape = np.shape(uplift)
    customers = pd.DataFrame(
        {"customer_id": range(shape[0]), "lifetime_value": value, "window_revenue": 100}
    )
    sd = np.broadcast_to(sd, shape)
    beliefs = Posteriors(np.array(uplift), sd, sd, np.full(shape, 0.6))
    is_eligible = np.broadcast_to(is_eligible, shape)
    return Round(
        customers, pd.DataFrame(catalogue), beliefs, is_eligible, budget, Programme(**programme)
    )


def settle(today, seed=0, issue=""):
    today = replace(today, seed=seed, issue=issue)
    return assign(today, make_plan(today, each=None, is_pilot=False))


def decide(*arguments, seed=0, **rules):
    return settle(round_of(*arguments, **rules), seed, "2025-01-01")


def test_a_discount_is_paid_to_everyone_who_stays():
    catalogue = {"treatment": ["10% off"], "cost": 0, "discount_rate": 0.1}
    assigned = decide([[0.2], [0.05]], catalogue, learning_share=0)
    assert assigned["expected_net_value"].tolist() == pytest.approx([90 * 0.8 - 100 * 0.6, 0])
    assert assigned["reason"].tolist() == ["best value", "not worth the cost"]
    chances = json.loads(assigned["arm_probabilities"][0])
    assert chances == pytest.approx({"control": 0.05, "10% off": 0.95}, abs=0.02)


def test_a_zero_budget_still_buys_what_is_free():
    catalogue = {"treatment": ["call", "note"], "cost": [1, 0]}
    is_eligible = [[True, True], [True, False], [False, False]]
    assigned = decide(
        [[0.3, 0.1]] * 3, catalogue, is_eligible=is_eligible, budget=0, exploration_rate=0
    )
    assert assigned["treatment"].tolist() == ["note", "control", "control"]
    assert assigned["reason"].tolist() == ["best value", "over budget", "not eligible"]


@pytest.mark.parametrize("budget", [None, 3000])
@pytest.mark.parametrize("share", [0.06, 0.1, 0.3])
def test_learning_keeps_within_its_share_and_says_what_it_cost(share, budget):
    rng = np.random.default_rng(0)
    uplift, value = rng.normal(0.02, 0.04, (20_000, 2)), rng.lognormal(5, 0.5, 20_000)
    catalogue = {"treatment": ["email", "call"], "cost": [1, 6]}
    today = round_of(uplift, catalogue, 0.15, budget=budget, value=value, learning_share=share)
    offers = today.offers
    best = of_arm(offers.mean, allocate(offers.mean, offers.cost, today.limits).arm).sum()
    rounds = [settle(today, seed) for seed in range(3)]
    given_up = best - np.mean([one["expected_net_value"].sum() for one in rounds])
    assert 0.6 * share * best < given_up < share * best
    assert np.mean([one["learning_cost"].sum() for one in rounds]) == pytest.approx(
        given_up, rel=0.02
    )


def test_at_one_the_draws_have_the_full_spread_and_at_zero_only_controls_remain():
    uplift, call = np.full((4000, 1), 0.5), {"treatment": ["call"], "cost": 1}
    today = round_of(uplift, call, 0.1, learning_share=1)
    today = replace(today, posteriors=replace(today.posteriors, learnable_sd=0 * uplift))
    drawn = settle(today, 0).query("reason == 'best value'")["sampled_uplift"]
    assert drawn.std() == pytest.approx(0.1, rel=0.05)
    usual = settle(replace(today, programme=Programme()), 0).query("reason == 'best value'")
    assert usual["sampled_uplift"].std() < 0.015  # No data would remove this spread.

    greedy = decide(uplift, call, 0.1, learning_share=0)
    assert set(greedy["reason"]) == {"best value", "control group"}
    assert (greedy["treatment"] == "control").mean() == pytest.approx(0.05, abs=0.01)


def test_frequent_rounds_draw_less_widely():
    uplift, call = (
        np.random.default_rng(0).normal(0.1, 0.1, (4000, 1)),
        {"treatment": ["call"], "cost": 1},
    )

    def spread(rounds):
        drawn = decide(uplift, call, 0.02, rounds_per_cooldown=rounds).query(
            "reason == 'best value'"
        )
        return drawn.eval("sampled_uplift - expected_uplift").std()

    assert spread(17) < 0.4 * spread(4)


def test_the_allowance_holds_when_most_customers_are_barely_worth_an_offer():
    uplift = np.column_stack([np.repeat([0.2, 0.02], [1000, 9000]), np.zeros(10_000)])
    catalogue = {"treatment": ["call", "gift"], "cost": [2, 5]}
    today = round_of(
        uplift, catalogue, [0.02, 0.12], budget=1000, value=200, learnt_from=np.array([1e4, 0])
    )
    earned = np.mean([settle(today, seed)["expected_net_value"].sum() for seed in range(3)])
    assert earned > 0.88 * 500 * 38


def test_further_controls_go_where_they_cost_least():
    uplift, call = np.repeat([[0.02], [0.4]], 4000, axis=0), {"treatment": ["call"], "cost": 1}
    assigned = decide(uplift, call, 0.001)
    left_out = (assigned["treatment"] == "control").groupby(uplift[:, 0]).mean()
    stated = 1 - assigned["programme_probability"].groupby(uplift[:, 0]).mean()
    assert left_out.tolist() == pytest.approx(stated.tolist(), abs=0.02)
    assert 0.05 <= stated[0.4] < 0.07
    assert stated[0.02] > 0.3


def test_an_untried_offer_gets_a_trial_and_not_the_budget():
    catalogue = {"treatment": ["email", "gift"], "cost": [0.5, 2]}

    def counts(customers, **evidence):
        uplift, evidence = (
            np.tile([0.09, 0], (customers, 1)),
            {"learnt_from": np.array([1e4, 0])} | evidence,
        )
        assigned = decide(uplift, catalogue, [0.01, 0.12], budget=customers / 4, **evidence)
        assert assigned["expected_net_value"].sum() > 0.87 * 8.5 * customers / 2
        assert set(assigned.query("treatment == 'gift'")["reason"]) <= {"trial"}
        return (assigned["treatment"] == "gift").sum()

    assert 15 < counts(4000) < 60  # What the allowance pays for.
    assert 450 < counts(100_000) < 650  # Enough to learn from.
    assert counts(4000, awaiting_results=np.array([0, 700])) == 0


def test_a_cheap_contact_does_not_lock_out_a_better_one():
    """One in ten is worth a call, and a round has room for a quarter of them."""
    rng, catalogue = np.random.default_rng(0), {"treatment": ["email", "call"], "cost": [0.05, 8]}
    uplift = np.column_stack([rng.uniform(0, 0.03, 4000), np.repeat([0.5, 0], [400, 3600])])
    uplift[:400, 1] += rng.normal(0, 0.1, 400)
    catalogue["capacity"] = [np.nan, 125]
    only, monthly = (decide(uplift, catalogue, 0.001, **pace)[:400] for pace in ({}, MONTHLY))
    assert (only["treatment"] == "email").sum() > 200
    assert (monthly["treatment"] == "email").sum() < 20
    assert (monthly["treatment"] == "call").sum() == 125

    first = decide(uplift, catalogue, 0.001, rounds_per_cooldown=4)["expected_net_value"].sum()
    assert 0.95 < first / decide(uplift, catalogue, 0.001)["expected_net_value"].sum() < 1


def test_the_holdout_has_the_chances_and_the_rests_of_those_like_it():
    uplift = np.tile(np.linspace(-0.1, 0.2, 4000).repeat(2)[:, None], 1)
    today = round_of(uplift, {"treatment": ["call"], "cost": 1}, 0.05, budget=1500)
    today = replace(
        today, customers=today.customers.assign(excluded_because=[None, "holdout"] * 4000)
    )
    assigned = settle(today, 0)
    free, held = assigned[::2].reset_index(), assigned[1::2].reset_index()
    assert (held["treatment"] == "control").all()
    assert (held["programme_probability"] - free["programme_probability"]).abs().mean() < 0.01
    assert held["is_resting"].mean() == pytest.approx(free["is_resting"].mean(), abs=0.02)


@pytest.mark.parametrize("share", [0, 0.1, 1])
def test_a_dear_trial_cannot_take_a_small_budget(share):
    catalogue = {"treatment": ["email", "call"], "cost": [2, 12]}
    uplift = np.random.default_rng(0).normal([0.1, 0.2], 0.03, (8000, 2))
    evidence = {"learnt_from": np.array([1e4, 200]), "learning_share": share}
    assigned = decide(uplift, catalogue, 0.05, budget=1200, value=500, **evidence)
    chances = pd.DataFrame(map(json.loads, assigned["arm_probabilities"]))
    assert chances[["email", "call"]].sum() @ [2, 12] == pytest.approx(1200, rel=0.15)
    best = assigned["expected_net_value"].sum() + assigned["learning_cost"].sum()
    assert assigned["learning_cost"].sum() < (share + 0.04) * best


def test_a_hopeless_offer_takes_nothing_from_the_trial_of_another():
    catalogue = {"treatment": ["email", "gift", "other"], "cost": [0.5, 2, 2]}
    uplift, evidence = np.tile([0.09, 0, -0.3], (10_000, 1)), np.array([1e4, 0, 300])
    assigned = decide(uplift, catalogue, [0.01, 0.12, 0.03], learnt_from=evidence)
    assert (assigned["treatment"] == "gift").sum() > 150


def test_small_customers_do_not_wait_to_become_large_and_worthless_ones_have_no_chance():
    value = np.repeat([0, 100, 2000], [300, 2400, 300])
    free = {"treatment": ["note"], "cost": 0}
    assigned = decide(np.full((3000, 1), 0.05), free, 0.01, value=value, **MONTHLY).groupby(value)
    assert assigned["treatment"].value_counts()[100, "note"] > 0.9 * 2400
    assert assigned["programme_probability"].mean()[0] < 0.05


@pytest.mark.parametrize("places", [100, 300, 1000])
@pytest.mark.parametrize("limit", ["budget", "capacity"])
def test_a_few_places_among_a_million_customers_keep_the_allowance_and_the_trial(limit, places):
    rows, stands_for = 20_000, 50
    mean = np.column_stack([np.random.default_rng(0).normal(3, 5, rows), np.full(rows, -10)])
    offers = offers_of(mean, np.full(mean.shape, 8.0), np.full(mean.shape, 12.0), mean < np.inf)
    budget, capacity = (12 * places, np.inf) if limit == "budget" else (np.inf, places)
    programme = Programme(learnt_from=np.array([1e9, 100]))
    limits = Limits(budget, np.full(2, capacity))
    policy = plan_round(offers, offers, limits, programme, (stands_for, stands_for))
    assert policy.treated_share == pytest.approx(places / 1e6)
    best = stands_for * np.sort(mean[:, 0])[-places // stands_for :].sum()
    on_trial = 1e6 * policy.trial_rate[1]
    given_up = on_trial * (10 + (best / places if limit == "budget" else 0))
    assert 0.5 < given_up / (0.1 * best) < 1
