"""How much of a treatment's effect a ranking captures, from the top down."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from churn_bandit.intervals import Clusters

DECILES = 10


def _interval(name: str, values: tuple[float, float, float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True))


def gain_curve(
    score: NDArray[np.float64],
    observed: NDArray[np.float64],
    predicted: NDArray[np.float64],
    arm: NDArray[np.intp],
    customers: NDArray[np.uint64],
) -> pd.DataFrame:
    """One row per decile of `score`, highest first.

    `observed` holds unbiased per-row effects; `arm` is 0 for control, 1 for the treatment, and
    anything else for neither. Gains are per customer of the whole population and are never divided
    by the total effect, which would flip the sign for a harmful treatment. Tied rows share their
    ranks evenly. AUUC is the area between the curve and the straight line of random order.
    """
    deciles = pd.DataFrame({"decile": np.arange(1, DECILES + 1)})
    deciles["targeted_share"] = deciles["decile"] / DECILES
    if not len(score):
        return deciles.assign(
            note="no customers had a real chance of both this treatment and control"
        )
    clusters, everyone = Clusters(customers), np.ones(len(score))
    start = (stats.rankdata(-score, "min") - 1) / len(score)
    end = stats.rankdata(-score, "max") / len(score)
    centred = observed - observed.mean()
    auuc = _interval("auuc", clusters.mean(centred * (1 - start - end) / 2, everyone))

    def among_top(share: float) -> NDArray[np.float64]:
        return ((share - start) / (end - start)).clip(0, 1)

    def lacking(rows: NDArray[np.float64]) -> str | None:
        return next(
            (
                name
                for code, name in enumerate(["controls", "treated"])
                if not rows[arm == code].any()
            ),
            None,
        )

    rows = []
    for share in deciles["targeted_share"]:
        top = among_top(share)
        own = (top - among_top(share - 1 / DECILES)).round(9)
        row: dict[str, object] = {"random_gain": share * observed.mean()}
        if not lacking(everyone):
            row |= auuc
        if not lacking(top):
            row |= _interval("gain", clusters.mean(observed * top, everyone))
        row["predicted_uplift"] = np.average(predicted, weights=own)
        if missing := lacking(own):
            row["note"] = f"no {missing} in this decile"
        else:
            row |= _interval("observed_uplift", clusters.mean(observed, own))
        rows.append(row)
    return deciles.join(pd.DataFrame(rows))
