"""One treatment's effect: on average, and by segment.

Each function takes that treatment's rows of `churn_held_out`.
"""

import pandas as pd

from churn_bandit.evidence.held_out import MIN_ARM_ROWS
from churn_bandit.stats.arrays import Mask
from churn_bandit.stats.intervals import Clusters


def has_both_arms(rows: pd.DataFrame, among: Mask) -> bool:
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
    if has_both_arms(rows, is_measured):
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
        if has_both_arms(rows, measured):
            effect |= clusters.mean("effect", rows["observed_uplift"].to_numpy(), 1.0 * measured)
        effects.append(effect)
    return pd.DataFrame(effects)
