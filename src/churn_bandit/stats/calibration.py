"""Whether predicted probabilities come true as often as they say."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_bandit.stats.arrays import Floats


def calibration_table(
    happened: ArrayLike, predicted: Floats, weights: ArrayLike = 1.0
) -> pd.DataFrame:
    """Mean predicted and observed rate by tenth of the predictions; ties share a tenth."""
    edges = np.quantile(predicted, np.linspace(0.1, 0.9, 9))
    weighted = pd.DataFrame({"predicted": predicted, "observed": happened, "weight": 1.0})
    sums = weighted.mul(weights, axis=0).groupby(np.searchsorted(edges, predicted) + 1).sum()
    sums[["predicted", "observed"]] = sums[["predicted", "observed"]].div(sums["weight"], axis=0)
    return sums.rename_axis("decile").reset_index()


def calibration_error(happened: ArrayLike, predicted: Floats, weights: ArrayLike = 1.0) -> float:
    """The mean gap between predicted and observed rates."""
    table = calibration_table(happened, predicted, weights)
    return float(
        np.average((table["predicted"] - table["observed"]).abs(), weights=table["weight"])
    )
