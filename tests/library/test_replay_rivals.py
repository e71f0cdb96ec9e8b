import numpy as np
import pandas as pd
import pytest

from churn_bandit.decide.offers import Posteriors
from churn_bandit.decide.round import Round
from churn_bandit.evidence.policy_values import SINGLE, Replay, policy_values

ROWS, OFFERS, FOLDS = 500, 10, 5


def rivals_luck(seed, knows_folds):
    """In standard errors: what the best of ten useless offers seems to do."""
    noise, fold = np.random.default_rng(seed).normal(size=(ROWS, OFFERS)), np.arange(ROWS) % FOLDS
    predicted = np.array([noise[fold != one].mean(axis=0) for one in range(FOLDS)])[fold]
    names = pd.Series(list("abcdefghij"))
    past = pd.DataFrame({"decision_id": range(ROWS), "customer_id": range(ROWS)})
    held_out = past.merge(names.rename("treatment"), how="cross").assign(
        **dict.fromkeys(["uplift_mean", "uplift_today"], predicted.ravel()),
        **dict.fromkeys(["uplift_sd", "learnable_sd", "retention_if_untreated"], 0.5),
        **dict.fromkeys(["population_weight", "past_chance", "relevance", "is_measured"], 1.0),
        observed_uplift=noise.ravel(),
        observed_retention=0.5,
        fold=np.repeat(fold, OFFERS) * knows_folds,
    )
    posteriors, is_allowed = Posteriors.of(held_out, past["decision_id"], names), noise < np.inf
    catalogue = pd.DataFrame({"treatment": names, "cost": 1.0})
    today = Round(past.assign(lifetime_value=100), catalogue, posteriors, is_allowed)
    replay = Replay(held_out, past, today.economics, is_allowed, today, seed)
    rival = policy_values(replay, 1e6).set_index("policy").loc[SINGLE]
    assert rival["customers_treated"] == pytest.approx(ROWS)
    saved = rival["customers_saved"]
    return 1.645 * saved / (rival["customers_saved_upper"] - saved)


def test_a_rival_gains_nothing_by_picking_the_luckiest_of_ten_offers(monkeypatch):
    monkeypatch.setattr("churn_bandit.evidence.policy_values.BUDGET_MULTIPLES", [1.0])
    honest, peeking = ([rivals_luck(seed, knows) for seed in range(150)] for knows in (1, 0))
    assert abs(np.mean(honest)) < 0.35
    assert np.std(honest) < 1.35  # 1.47 without the widening
    assert np.mean(peeking) > 1
