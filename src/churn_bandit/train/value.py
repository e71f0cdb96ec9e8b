"""The stored fit from which customers are valued."""

from dataclasses import dataclass

import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.encoding import Encoder, feature_names
from churn_bandit.train.spend import SpendFit, fit_spend, validate_spend

HORIZON_YEARS = 3


@dataclass(frozen=True)
class ValueFit:
    windows: int
    retention: float  # of all past customers, through one window
    spend: SpendFit | None  # None for a prepared table, which has no later revenue to learn from
    diagnostics: list[dict[str, object]]


def by_window(revenue: pd.DataFrame, decision_ids: pd.Series, windows: int) -> Floats:
    """`churn_later_revenue` as decisions by windows; NaN where it has no row."""
    wide = revenue.pivot(index="decision_id", columns="window_number", values="revenue")
    return wide.reindex(index=decision_ids, columns=range(1, windows + 1)).to_numpy(float)


def fit_value(
    history: pd.DataFrame, revenue: pd.DataFrame, window_years: float, seed: int
) -> ValueFit:
    """From the rows of `churn_risk_training` and `churn_later_revenue`."""
    windows, retention = (
        max(1, int(HORIZON_YEARS / window_years + 1e-9)),
        1 - history["churned"].mean(),
    )
    stayers = history[history["decision_id"].isin(revenue["decision_id"])]
    if stayers.empty:
        return ValueFit(windows, retention, None, [])
    spent = by_window(revenue, stayers["decision_id"], windows)
    encoder = Encoder.fit(stayers[feature_names(stayers)], stayers["customer_id"])
    spend = fit_spend(stayers, spent, encoder, retention, windows, seed)
    return ValueFit(windows, retention, spend, validate_spend(stayers, spent, encoder, seed))
