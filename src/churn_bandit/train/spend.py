"""What a customer who stays through the coming window spends in it, and in the windows after."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import TweedieRegressor

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Keys, Mask
from churn_bandit.stats.crossfit import fit_boosting
from churn_bandit.stats.encoding import Encoder

# The first of these that a project has is the yardstick for a customer's spend.
_YARDSTICKS = ["feature__monthly_price", "feature__amount_bought"]
MIN_STAYERS = 50
# Between Poisson and gamma: totals come out right, yet no single large customer decides the fit.
_TWEEDIE_POWER = 1.5
_RIDGE_ROWS = 10
# The bounds on what a customer who spent nothing is measured against, as multiples of the mean.
_LEAST_BASE = (0.02, 3)
_TEST_SHARE = 0.25


@dataclass(frozen=True)
class Ratio:
    """Revenue as a multiple of a base: a log-linear model, then boosted trees on what it misses."""

    intercept: float
    slopes: Floats
    trees: Any

    @classmethod
    def fit(cls, matrix: Floats, revenue: Floats, base: Floats, customers: Keys, seed: int) -> Self:
        weights = (base / base.mean()) ** (2 - _TWEEDIE_POWER)
        penalty = _RIDGE_ROWS / len(np.unique(customers))
        scale = revenue.sum() / base.sum()
        linear = TweedieRegressor(power=_TWEEDIE_POWER, link="log", alpha=penalty, tol=1e-3)
        linear.fit(matrix, revenue / base / scale, weights)
        missed = revenue / base / scale / linear.predict(matrix)
        trees = fit_boosting(matrix, missed, customers, seed, weights, max_iter=100)
        return cls(linear.intercept_ + np.log(scale), linear.coef_, trees)

    def __call__(self, matrix: Floats) -> Floats:
        linear = np.exp(self.intercept + matrix @ self.slopes)
        return np.asarray(linear * self.trees.predict(matrix).clip(min=0.05))


@dataclass(frozen=True)
class SpendFit:
    yardstick: str
    least_base: float
    encoder: Encoder
    first_window: Ratio
    later_windows: Ratio | None
    # Of all stayers, by window: revenue as a share of that in the first. It allows for leaving.
    curve: Floats

    def predict(self, features: pd.DataFrame, windows: int) -> Floats:
        """Customers by windows; NaN for a subscriber with no price."""
        matrix, base = _inputs(features, self.encoder, self.yardstick, self.least_base)
        revenue = np.outer(base * self.first_window(matrix), self.curve[:windows])
        if self.later_windows is not None:
            revenue[:, 1:] *= self.later_windows(matrix)[:, None]
        return np.where(features[[self.yardstick]].isna(), np.nan, revenue)


def _inputs(
    features: pd.DataFrame, encoder: Encoder, yardstick: str, least_base: float
) -> tuple[Floats, Floats]:
    base = features[yardstick].fillna(0).clip(lower=0).to_numpy(float) + least_base
    size = np.log(base / least_base)
    return np.column_stack([encoder.transform(features), size, base == least_base]), base


def _least_base(yardstick: Floats, revenue: Floats) -> float:
    """Where a straight line meets zero: the noisier past spend, the more it is shrunk."""
    mean = yardstick.mean() or 1
    weights = (yardstick + mean) ** (-_TWEEDIE_POWER / 2)
    design = np.column_stack([weights, weights * yardstick])
    intercept, slope = np.linalg.lstsq(design, weights * revenue)[0]
    return float(mean * np.clip(intercept / max(slope, 1e-9) / mean, *_LEAST_BASE))


def fit_spend(
    stayers: pd.DataFrame,
    revenue: Floats,
    encoder: Encoder,
    retention: float,
    windows: int,
    seed: int,
) -> SpendFit | None:
    """`revenue` is stayers by windows, NaN where still open. None with too little to learn from."""
    revenue = revenue.clip(min=0)
    yardstick = next((name for name in _YARDSTICKS if name in stayers), None)
    if yardstick is None:
        return None
    stayers, revenue = stayers[is_known := stayers[yardstick].notna()], revenue[is_known]
    if (revenue[:, 0] > 0).sum() < MIN_STAYERS:
        return None
    least_base = _least_base(stayers[yardstick].clip(lower=0).to_numpy(float), revenue[:, 0])
    matrix, base = _inputs(stayers, encoder, yardstick, least_base)
    customers = noise.hash_ids(stayers["customer_id"])
    first_window = Ratio.fit(matrix, revenue[:, 0], base, customers, seed)

    seen = revenue[:, : int(((revenue > 0).sum(axis=0) >= MIN_STAYERS).cumprod().sum())]
    expected = (base * first_window(matrix))[:, None] * ~np.isnan(seen)
    measured = np.nansum(seen, axis=0) / expected.sum(axis=0)
    measured[0], later_windows = 1, None
    if len(measured) > 1:
        rows, exposure = ~np.isnan(seen[:, 1]), expected[:, 1:] @ measured[1:]
        later = np.nansum(seen[rows, 1:], axis=1)
        later_windows = Ratio.fit(matrix[rows], later, exposure[rows], customers[rows], seed)
    curve = _extended(measured, retention, windows)
    return SpendFit(yardstick, least_base, encoder, first_window, later_windows, curve)


def _extended(curve: Floats, retention: float, windows: int) -> Floats:
    """Past the data, revenue fades as it has so far, and never slower than half the churn rate."""
    first = max(
        min(len(curve) - 2, 1), 0
    )  # The first step differs, as all stayed through the start.
    steps = len(curve) - 1 - first
    fading = (
        min((curve[-1] / curve[first]) ** (1 / steps), (1 + retention) / 2) if steps else retention
    )
    return np.r_[curve, curve[-1] * fading ** np.arange(1, windows)][:windows]


def validate_spend(
    stayers: pd.DataFrame, revenue: Floats, encoder: Encoder, seed: int
) -> list[dict[str, object]]:
    """Predicted and actual revenue in the first window, by fifth of past spend."""
    latest = stayers["reference_date"].max()
    is_drawn = noise.uniform(noise.hash_ids(stayers["customer_id"]), seed, "spend") < _TEST_SHARE
    splits: dict[str, tuple[Mask, Mask]] = {
        "out_of_time": (stayers["window_end"] <= latest, stayers["reference_date"] == latest),
        "random_split": (~is_drawn, is_drawn),
    }
    for validation, (train, test) in splits.items():
        fit = fit_spend(stayers[train], revenue[train, :1], encoder, 0, 1, seed)
        if fit and test.sum() >= MIN_STAYERS:
            both = {"predicted": fit.predict(stayers[test], 1)[:, 0], "actual": revenue[test, 0]}
            rank = stayers.loc[test, fit.yardstick].rank(pct=True).to_numpy()
            means = pd.DataFrame(both).groupby(np.ceil(5 * rank)).mean()
            return [
                {
                    "stage": "value",
                    "metric": f"spend_{name}_{validation}",
                    "subject": f"fifth {fifth:.0f}",
                    "value": value,
                }
                for (fifth, name), value in means.stack().items()
            ]
    return []
