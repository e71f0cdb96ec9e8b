import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from tests.samples import FEATURES, campaign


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
