import numpy as np
import pandas as pd
import pytest

from churn_bandit.decide.learning import Programme
from churn_bandit.decide.offers import Posteriors
from churn_bandit.decide.round import Round
from churn_bandit.evidence.policy_values import OURS, RISK, SINGLE, Replay, policy_values

ROWS, OFFERS, FOLDS = 500, 10, 5
FOLD = np.arange(ROWS) % FOLDS


def replayed(
    predicted,
    observed,
    fold=FOLD,
    is_allowed=True,
    budget=1e6,
    seed=0,
    stands_for=1,
    learnt_from=np.inf,
    **terms,
):
    """Each policy's row, for customers who are worth 100."""
    names = pd.Series(list("abcdefghij"[: predicted.shape[1]]))
    past = pd.DataFrame({"decision_id": range(ROWS), "customer_id": range(ROWS)})
    held_out = past.merge(names.rename("treatment"), how="cross").assign(
        **dict.fromkeys(["uplift_mean", "uplift_today"], predicted.ravel()),
        **dict.fromkeys(["uplift_sd", "learnable_sd", "retention_if_untreated"], 0.5),
        **dict.fromkeys(["population_weight", "past_chance", "relevance", "is_measured"], 1.0),
        observed_uplift=observed.ravel(),
        observed_retention=0.5,
        fold=np.repeat(fold, len(names)),
    )
    posteriors = Posteriors.of(held_out, past["decision_id"], names)
    is_allowed = np.broadcast_to(is_allowed, predicted.shape)
    catalogue = pd.DataFrame({"treatment": names, "cost": 1.0, "capacity": np.nan} | terms)
    customers = past.assign(lifetime_value=100, stands_for=stands_for)
    programme = Programme(learnt_from=learnt_from)
    today = Round(customers, catalogue, posteriors, is_allowed, None, programme)
    replay = Replay(held_out, past, today.economics, is_allowed, today, seed)
    return policy_values(replay, budget).set_index("policy")


@pytest.fixture(autouse=True)
def one_budget(monkeypatch):
    monkeypatch.setattr("churn_bandit.evidence.policy_values.BUDGET_MULTIPLES", [1.0])


def rivals_luck(seed, knows_folds):
    """In standard errors: what the best of ten useless offers seems to do."""
    noise = np.random.default_rng(seed).normal(size=(ROWS, OFFERS))
    predicted = np.array([noise[one != FOLD].mean(axis=0) for one in range(FOLDS)])[FOLD]
    rival = replayed(predicted, noise, FOLD * knows_folds).loc[SINGLE]
    assert rival["customers_treated"] == pytest.approx(ROWS)
    saved = rival["customers_saved"]
    return 1.645 * saved / (rival["customers_saved_upper"] - saved)


def test_a_rival_gains_nothing_by_picking_the_luckiest_of_ten_offers():
    honest, peeking = ([rivals_luck(seed, knows) for seed in range(150)] for knows in (1, 0))
    assert abs(np.mean(honest)) < 0.35
    assert np.std(honest) < 1.35  # 1.47 without the widening
    assert np.mean(peeking) > 1


def beside_a_scarce_offer(effect, budget):
    """The scarce offer is good, but open to nobody in the first fold."""
    effects = np.tile([0.5, effect], (ROWS, 1))
    is_allowed = np.column_stack([(np.arange(ROWS) < 50) & (FOLD > 0), FOLD >= 0])
    return replayed(effects, effects, is_allowed=is_allowed, budget=budget).loc[SINGLE]


def test_a_fold_without_the_best_offer_does_not_turn_to_a_harmful_one():
    rival = beside_a_scarce_offer(-0.1, budget=500)
    assert rival["treatment"] == "a"
    assert rival["net_profit"] == pytest.approx(40 * (0.5 * 100 - 1))


def test_folds_that_choose_differently_keep_to_the_budget():
    assert beside_a_scarce_offer(0.05, budget=40)["cost"] == pytest.approx(40)


def test_our_replayed_plan_keeps_to_a_small_capacity_as_its_rivals_do():
    effects = np.full((ROWS, 1), 0.3)
    for seed in range(10):
        treated = replayed(effects, effects, capacity=5, seed=seed)["customers_treated"]
        assert treated[[OURS, SINGLE]].max() == pytest.approx(5)


def test_dear_calls_at_the_margin_neither_crowd_out_cheap_emails_nor_leave_money_idle():
    effects = np.tile([0.2, 0.9], (ROWS, 1))
    for seed in range(10):
        ours = replayed(effects, effects, cost=[0.05, 12], budget=100, seed=seed).loc[OURS]
        assert ours["customers_treated"] > 0.85 * ROWS
        assert 100 - 12 < ours["cost"] <= 100 + 1e-6


@pytest.mark.parametrize("budget", [0, None])
def test_a_free_offer_needs_no_budget(budget):
    effects = np.full((ROWS, 1), 0.3)
    treated = replayed(effects, effects, cost=0.0, budget=budget)["customers_treated"]
    assert treated[[OURS, RISK, SINGLE, "random"]].min() > 0.85 * ROWS


def test_a_free_offer_is_not_cut_along_with_a_paid_one():
    effects = np.full((ROWS, 2), 0.3)
    random = replayed(effects, effects, cost=[0, 12], budget=0).loc["random"]
    assert (random["customers_treated"], random["cost"]) == pytest.approx((ROWS / 2, 0))


@pytest.mark.parametrize("stands_for", [50, 20_000])
@pytest.mark.parametrize("limit", [{"capacity": 30}, {"budget": 360}])
def test_a_past_row_that_stands_for_more_customers_than_fit_is_served_in_part(stands_for, limit):
    effects = np.random.default_rng(0).normal(0.5, 0.05, (ROWS, 1))
    policies = replayed(effects, effects, stands_for=stands_for, cost=12, **limit)
    assert list(policies.loc[[OURS, RISK, SINGLE], "customers_treated"]) == pytest.approx([30] * 3)


def test_a_replayed_trial_has_its_own_size_however_many_customers_a_row_stands_for():
    predicted, is_on_trial = np.tile([0.5, 0], (ROWS, 1)), np.tile([0.0, 1], (ROWS, 1))
    settings = {"budget": 300, "stands_for": 500, "learnt_from": np.array([1e9, 0])}
    for seed in range(3):
        ours = replayed(predicted, is_on_trial, seed=seed, **settings).loc[OURS]
        assert 0 < ours["customers_saved"] < 0.1 * 300
