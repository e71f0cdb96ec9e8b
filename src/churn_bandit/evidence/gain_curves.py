"""How much of a treatment's effect a ranking captures, from the top down."""

import numpy as np
import pandas as pd
from scipy import stats

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.intervals import Clusters

DECILES = 10


def gain_curve(held_out: pd.DataFrame, score: Floats) -> pd.DataFrame:
    """One row per decile of `score`, highest first, from measured rows of `churn_held_out`.

    Gains are per customer of the whole population and are never divided by the total effect, which
    would flip the sign for a harmful treatment. Tied rows share their ranks evenly. AUUC is the
    area between the curve and the straight line of random order.
    """
    observed, predicted = held_out[["observed_uplift", "uplift_mean"]].to_numpy().T
    arms = {
        "controls": held_out["is_control"].to_numpy(),
        "treated": held_out["is_treated"].to_numpy(),
    }
    deciles = pd.DataFrame({"decile": np.arange(1, DECILES + 1)})
    deciles["targeted_share"] = deciles["decile"] / DECILES
    if not len(score):
        return deciles.assign(
            note="no customers had a real chance of both this treatment and control"
        )
    clusters, everyone = Clusters(noise.hash_ids(held_out["customer_id"])), np.ones(len(score))
    start = (stats.rankdata(-score, "min") - 1) / len(score)
    end = stats.rankdata(-score, "max") / len(score)
    centred = observed - observed.mean()
    auuc = clusters.mean("auuc", centred * (1 - start - end) / 2, everyone)

    def among_top(share: float) -> Floats:
        return ((share - start) / (end - start)).clip(0, 1)

    def lacking(rows: Floats) -> str | None:
        return next((name for name, is_own in arms.items() if not rows[is_own].any()), None)

    rows = []
    for share in deciles["targeted_share"]:
        top = among_top(share)
        own = (top - among_top(share - 1 / DECILES)).round(9)
        row: dict[str, object] = {"random_gain": share * observed.mean()}
        if not lacking(everyone):
            row |= auuc
        if not lacking(top):
            row |= clusters.mean("gain", observed * top, everyone)
        row["predicted_uplift"] = np.average(predicted, weights=own)
        if missing := lacking(own):
            row["note"] = f"no {missing} in this decile"
        else:
            row |= clusters.mean("observed_uplift", observed, own)
        rows.append(row)
    return deciles.join(pd.DataFrame(rows))
