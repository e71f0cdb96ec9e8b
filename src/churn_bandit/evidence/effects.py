"""One treatment's effect: on average, by segment, and on either side of each feature.

Each function takes that treatment's rows of `churn_held_out`.
"""

import numpy as np
import pandas as pd

from churn_bandit.evidence.held_out import MIN_ARM_ROWS
from churn_bandit.stats.arrays import Floats, Mask
from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.intervals import Clusters, interval

_DRIVER_QUANTILES = [0.2, 0.4, 0.5, 0.6, 0.8]


def _has_both_arms(rows: pd.DataFrame, among: Mask) -> bool:
    sizes = rows.loc[among, ["is_treated", "is_control"]].sum()
    return bool(sizes.min() >= MIN_ARM_ROWS)


def average_effect(rows: pd.DataFrame, clusters: Clusters) -> pd.DataFrame:
    """Over the decisions in which both the treatment and control had a real chance."""
    is_measured, retained = rows["is_measured"].to_numpy(), rows["retained"]
    row = {
        "naive_difference": retained[rows["is_treated"]].mean()
        - retained[rows["is_control"]].mean(),
        "treated_decisions": rows["is_treated"][is_measured].sum(),
        "control_decisions": rows["is_control"][is_measured].sum(),
        "overlap_share": is_measured.mean(),
        "note": "too few comparable customers to tell",
    }
    if _has_both_arms(rows, is_measured):
        weights = rows["decision_weight"].to_numpy() * is_measured
        row |= clusters.mean("effect", rows["observed_uplift"].to_numpy(), weights)
        helps, harms = row["effect_lower"] > 0, row["effect_upper"] < 0
        row["note"] = "helps" if helps else "harms" if harms else "inconclusive"
    return pd.DataFrame([row])


def segment_effects(rows: pd.DataFrame, clusters: Clusters) -> pd.DataFrame:
    effects = []
    for name in rows["segment"].unique():
        inside = rows["segment"] == name
        measured = (inside & rows["measures_segment"] & rows["is_measured"]).to_numpy()
        effect = {"segment": name, "customer_share": inside.mean()}
        if _has_both_arms(rows, measured):
            effect |= clusters.mean("effect", rows["observed_uplift"].to_numpy(), 1.0 * measured)
        effects.append(effect)
    return pd.DataFrame(effects)


def drivers(
    rows: pd.DataFrame, clusters: Clusters, encoder: Encoder, matrix: Floats
) -> pd.DataFrame:
    """Per feature with a gap that can be measured: that, and how far predicted uplift moves."""
    predicted, observed = rows[["uplift_mean", "observed_uplift"]].to_numpy().T
    is_measured, found = rows["is_measured"].to_numpy(), []
    for column, values in zip(encoder.columns, matrix.T, strict=True):
        edges, median = np.quantile(values, _DRIVER_QUANTILES), np.median(values)
        cut = median if (values > median).any() else values[values < median].max(initial=-np.inf)
        bins = np.searchsorted(np.append(np.unique(edges), np.inf), values) + (values > cut)
        sizes = np.bincount(bins)
        means = np.bincount(bins, predicted - predicted.mean()) / sizes.clip(min=1)
        driver = {
            "feature": column.name,
            "importance": np.sqrt(sizes @ means**2 / len(values)),
            "high_side": column.describe(cut, is_above=True),
        }
        sides = [is_measured & (values > cut), is_measured & (values <= cut)]
        if all(_has_both_arms(rows, side) for side in sides):
            high, low = (side * (observed - observed[side].mean()) / side.sum() for side in sides)
            gap = observed[sides[0]].mean() - observed[sides[1]].mean()
            found.append(driver | interval("effect_gap", gap, clusters.error(high - low)))
    return pd.DataFrame(found)
