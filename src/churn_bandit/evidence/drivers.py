"""The features that move one treatment's effect, from its rows of `churn_held_out`."""

import numpy as np
import pandas as pd

from churn_bandit.evidence.effects import has_both_arms
from churn_bandit.stats.arrays import Floats, Integers
from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.intervals import Clusters, interval
from churn_bandit.stats.labels import PLAIN_ENOUGH, Cut, Labels

_QUANTILES = [0.2, 0.4, 0.5, 0.6, 0.8]
_MOST_RANKED = 4
_LEAST_ADDED = 0.03  # Of the variance of predicted uplift.
_REPEATS = 0.7  # The correlation from which one feature repeats another.


def drivers(
    rows: pd.DataFrame, clusters: Clusters, encoder: Encoder, matrix: Floats, labels: Labels
) -> pd.DataFrame:
    """Per feature with a gap that can be measured: that, and how far predicted uplift moves."""
    predicted, observed = rows[["uplift_mean", "observed_uplift"]].to_numpy().T
    is_measured, found, bins = rows["is_measured"].to_numpy(), {}, {}
    for index, (column, values) in enumerate(zip(encoder.columns, matrix.T, strict=True)):
        edges, median = np.quantile(values, _QUANTILES), np.median(values)
        cut = median if (values > median).any() else values[values < median].max(initial=-np.inf)
        sides = [is_measured & (values > cut), is_measured & (values <= cut)]
        if not all(has_both_arms(rows, side) for side in sides):
            continue
        bins[index] = np.searchsorted(np.append(np.unique(edges), np.inf), values) + (values > cut)
        high, low = (side * (observed - observed[side].mean()) / side.sum() for side in sides)
        gap = observed[sides[0]].mean() - observed[sides[1]].mean()
        found[index] = {
            "feature": column.name,
            "label": labels.name(column),
            "importance": _explained(predicted, bins[index]).std(),
            "high_side": labels.describe([Cut(column, cut, is_above=True)], encoder),
            **interval("effect_gap", gap, clusters.error(high - low)),
        }
    is_obscure = [labels.of(column).is_obscure for column in encoder.columns]
    for rank, index in enumerate(_distinct(predicted, bins, matrix, is_obscure), start=1):
        found[index]["distinct_rank"] = rank
    return pd.DataFrame(found.values())


def _explained(values: Floats, bins: Integers) -> Floats:
    means = np.bincount(bins, values - values.mean()) / np.bincount(bins).clip(min=1)
    return np.asarray(means[bins])


def _distinct(
    predicted: Floats, bins: dict[int, Integers], matrix: Floats, is_obscure: list[bool]
) -> list[int]:
    """Forward selection: each column explains most of what those before it left."""
    chosen: list[int] = []
    left, candidates = predicted, list(bins)
    while candidates and len(chosen) < _MOST_RANKED:
        added = {index: _explained(left, bins[index]).var() for index in candidates}
        best = max(added, key=lambda one: added[one] * (PLAIN_ENOUGH if is_obscure[one] else 1))
        if added[best] <= _LEAST_ADDED * predicted.var():
            break
        chosen.append(best)
        left = left - _explained(left, bins[best])
        candidates = [
            index
            for index in candidates
            if abs(np.corrcoef(matrix[:, index], matrix[:, best])[0, 1]) < _REPEATS
        ]
    return chosen
