import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from churn_bandit.errors import ChurnError
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.logged import check_logged
from churn_bandit.train.propensity import estimate_propensities
from tests.samples import FEATURES, campaign, weigh


def test_three_arms_are_recovered():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8000, 2))
    truth = softmax(np.column_stack([0 * x[:, 0], x[:, 0], 1.5 * (x[:, 1] > 0) - 1]), axis=1)
    arm = (rng.random((8000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(
        treatment=np.array(["control", "call", "email"])[arm], retained=1
    )
    estimated = estimate_propensities(Decisions.from_frame(frame, ["a", "b"]), seed=0)
    assert (
        np.abs(estimated.by_arm - truth).mean() < 0.25 * np.abs(truth - truth.mean(axis=0)).mean()
    )


def test_a_trial_is_not_mistaken_for_targeting():
    decisions = Decisions.from_frame(campaign(3000, targeting=0), FEATURES)
    assert estimate_propensities(decisions, seed=0).by_arm[:, 1].std() < 0.015


@pytest.mark.parametrize("method", ["clip", "trim"])
def test_bounds_apply_to_estimates_and_never_to_logged_probabilities(method):
    past = campaign(3000, targeting=2)
    past.loc[:9, "probability"] = 0.01
    decisions = Decisions.from_frame(past, FEATURES)
    estimated = estimate_propensities(decisions, 0, (0.2, 0.8), method)
    weights, raw = estimated.weights(decisions), estimated.received[10:]
    is_inside = (raw >= 0.2) & (raw <= 0.8)
    assert 0.2 < is_inside.mean() < 0.8
    expected = 1 / raw.clip(0.2, 0.8) if method == "clip" else is_inside / raw
    assert weights == pytest.approx(np.r_[np.full(10, 100), expected])


def test_a_logged_probability_is_rescaled_by_the_sampling_of_controls():
    past = campaign(500).assign(control_sampling_rate=0.25)
    past["probability"] = np.where(past["treatment"] == "email", 0.2, 0.8)
    assert estimate_propensities(Decisions.from_frame(past, FEATURES), 0).received == pytest.approx(
        0.5
    )


VARYING = np.linspace(0.3, 0.7, 3000)


def logged(treated, as_treated, as_control, rows=3000, seed=0, **columns):
    is_treated = np.random.default_rng(seed).random(rows) < treated
    return pd.DataFrame({"treatment": np.where(is_treated, "email", "control")}).assign(
        probability=np.where(is_treated, as_treated, as_control), retained=1, **columns
    )


def check(past):
    decisions = Decisions.from_frame(past, past.filter(["flag"]).columns)
    check_logged(decisions, estimate_propensities(decisions, 0), "control")


@pytest.mark.parametrize(
    ("past", "message"),
    [
        (logged(1 / 3, 0.2, 0.8), "got email should be 20% of those left to chance, but are 3.%"),
        (logged(1 / 3, 0.2, np.nan), "got email"),
        (logged(1 / 3, 0.5, 0.5), "got control"),
        (logged(0.2, 0.2, 0.2), "got control"),
        (logged(0.5, 0.9, 0.9), "the likelier choice"),
        (logged(0.5, VARYING, 1 - VARYING), "where the chance was at most"),
        (logged(0.5, 1, 1), "Every logged probability is 1"),
        (pd.concat([logged(0.8, 0.5, 0.5, flag=1), logged(0.2, 0.5, 0.5, flag=0)]), "features"),
        (
            pd.concat(
                [
                    logged(0.3, 0.5, 0.5, reference_date="2025-01-01"),
                    logged(0.7, 0.5, 0.5, reference_date="2025-02-01"),
                ]
            ),
            "from 2025-01-01, decisions that got control",
        ),
    ],
)
def test_logged_probabilities_that_the_data_contradict_are_refused(past, message):
    with pytest.raises(ChurnError, match=message):
        check(past)


def test_true_probabilities_pass_until_they_are_halved():
    for seed in range(20):
        chance = np.random.default_rng([seed, 1]).beta(0.5, 1 + seed, 3000).clip(1e-4, 0.999)
        lasting = logged(0.3, 0.3, 0.7, 100, seed, customer_id=range(100))
        sampled = logged(0.5, 0.1, 0.9, seed=seed, control_sampling_rate=1 / 9)
        for past in (
            logged(chance, chance, 1 - chance, seed=seed),
            pd.concat([lasting] * 30),
            sampled,
        ):
            check(past)
    with pytest.raises(ChurnError):
        check(sampled.assign(probability=sampled["probability"] / 2))


def test_a_probability_that_speaks_of_a_smaller_audience_gives_the_same_weights():
    assert weigh(logged(0.2, 0.5, np.nan), []).correction == pytest.approx(1)
