"""Whether today's customers look like those the models learnt from."""

import numpy as np
import pandas as pd

from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.labels import Labels


def feature_drift(
    encoder: Encoder, past: pd.DataFrame, present: pd.DataFrame, labels: Labels
) -> pd.DataFrame:
    """The population stability index of each feature, over the deciles of the past."""
    rows = []
    for column in encoder.columns:
        before, now = column(past[column.feature]), column(present[column.feature])
        edges = np.unique(np.quantile(before, np.linspace(0, 0.9, 10), method="lower"))
        counts = [
            np.bincount(np.searchsorted(edges, side), minlength=len(edges) + 1)
            for side in (before, now)
        ]
        old, new = ((count / count.sum()).clip(min=1e-3) for count in counts)
        index = ((new - old) * np.log(new / old)).sum()
        rows.append((column.name, index, labels.name(column), labels.of(column).grows))
    return pd.DataFrame(rows, columns=["feature", "stability_index", "label", "is_expected"])
