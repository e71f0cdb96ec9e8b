from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from churn_bandit.score.value import lifetime_values
from churn_bandit.stats.encoding import Encoder
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.persistence import measure_persistence
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.spend import fit_spend
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from churn_bandit.train.value import ValueFit
from churn_bandit.warehouse.settings import Settings
from tests.samples import FEATURES, campaign


def fitted(features, revenue, windows=9):
    stayers = pd.DataFrame(features).add_prefix("feature__")
    encoder = Encoder.fit(stayers)
    stayers["customer_id"] = stayers.index
    return fit_spend(stayers, revenue, encoder, 0.8, windows, seed=0).predict(stayers, windows)


def test_a_big_window_is_not_taken_for_a_big_customer():
    rng = np.random.default_rng(0)
    usual = rng.lognormal(3, 0.5, 20_000)
    past, coming = usual * rng.lognormal(-0.5, 1, (2, len(usual)))
    predicted = fitted({"amount_bought": past}, coming[:, None])
    means = pd.DataFrame({"ours": predicted[:, 0], "true": usual}).groupby(pd.qcut(past, 5)).mean()
    assert means["ours"].to_numpy() == pytest.approx(means["true"].to_numpy(), rel=0.07)
    assert predicted[past.argmax(), 0] < past.max() / 5
    assert predicted[:, 1] == pytest.approx(0.8 * predicted[:, 0])  # Nothing later is known.


def test_plans_fade_at_their_own_pace_and_a_free_month_is_not_worthless():
    rng, rows = np.random.default_rng(0), 20_000
    price, is_annual, is_free = (
        rng.choice([10, 30], rows),
        *(rng.random((2, rows)) < [[0.4], [0.05]]),
    )
    survival = np.where(is_annual, 0.95, 0.7)[:, None] ** np.arange(3)
    revenue = 4.0 * price[:, None] * (rng.random((rows, 1)) < survival)
    revenue[rows // 2 :, 2] = np.nan
    features = {"monthly_price": price * ~is_free, "is_annual": 1 * is_annual}
    predicted, truth = (
        fitted(features, revenue)[:, :3].sum(axis=1),
        4 * price * survival.sum(axis=1),
    )
    for group in (is_annual, ~is_annual, is_free):
        assert predicted[group].mean() == pytest.approx(truth[group].mean(), rel=0.06)


def test_a_subscriber_without_a_price_has_no_known_spend():
    price = np.tile([10, 30, np.nan], 200)
    predicted = fitted({"monthly_price": price}, np.nan_to_num(4 * price[:, None]))[:, 0]
    assert predicted == pytest.approx(4 * price, rel=0.02, nan_ok=True)


@pytest.mark.parametrize(
    ("effect", "lasting", "used"), [(0.12, 0.5, 0.5), (0.12, 1, 1), (0, 1, 0.85)]
)
def test_how_long_saves_last_is_measured_despite_targeting(effect, lasting, used):
    past, rng = campaign(60_000, effect=effect), np.random.default_rng(1)
    draw, is_treated = rng.random(len(past)), past["treatment"] == "email"
    retention = np.column_stack([past["true_untreated"], past.eval("true_untreated + true_uplift")])
    is_saved = is_treated & (draw >= retention[:, 0]) & (draw < retention[:, 1])
    past["retained"] = is_saved | (draw < retention[:, 0])
    of_a_stayer = np.outer(np.exp(past["risk"] / 2), [1, 0.8])
    is_there = rng.random(len(past)) < 0.8 * np.where(is_saved, lasting, 1)
    revenue = of_a_stayer[:, :1] * np.column_stack([past["retained"], past["retained"] & is_there])
    decisions = Decisions.from_frame(
        past.assign(probability=past["true_chance"].where(is_treated, 1 - past["true_chance"])),
        FEATURES,
    )
    weighted = WeightedDecisions.of(decisions, estimate_propensities(decisions, 0))
    rows = measure_persistence(weighted, retention, revenue, of_a_stayer, price_cuts=[])
    assert rows["share_used"].tolist() == pytest.approx([1, used], abs=0.06)
    assert rows["share"].notna().all() == (effect > 0)

    revenue[is_treated, 0] *= 0.8
    rows = measure_persistence(weighted, retention, revenue, of_a_stayer, price_cuts=["email"])
    assert rows["share_used"].tolist() == pytest.approx([1, used], abs=0.06)


def test_lifetime_value_is_supplied_or_a_discounted_sum_or_the_default():
    customers = pd.DataFrame(
        {"lifetime_value": [7, None, None], "window_revenue": [100, 100, None]}
    )
    settings = Settings(window_years=1, annual_discount=0.1, margin_rate=0.2, default_value=5)

    def values(spend=None, shares=None):
        return lifetime_values(customers, ValueFit(3, 0.55, spend, []), shares, settings)[
            "lifetime_value"
        ]

    assert values().tolist() == pytest.approx([7, 20 * (1 + 0.5 + 0.25), 5])
    learnt = SimpleNamespace(predict=lambda *_: np.outer([1, 1, np.nan], [50, 55, 121]))
    shares = pd.DataFrame({"share_used": [1, 0.5, 0.5]})
    assert values(learnt, shares).tolist() == pytest.approx([7, 0.2 * (50 + 25 + 50), 5])
    settings.margin_rate = settings.default_value = None
    assert values().isna().tolist() == [False, True, True]
