"""Finds a feature that gives away the outcome or the treatment."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from churn_bandit.encoding import Encoder

_MIN_ROWS, _MAX_ROWS = 200, 5000


def share_explained(encoder: Encoder, rows: pd.DataFrame, label: NDArray[np.intp]) -> pd.Series:
    """Per feature, the share of the label's entropy that a small tree on it alone removes."""
    spaced = slice(None, None, 1 + len(rows) // _MAX_ROWS)
    matrix, label = encoder.transform(rows[spaced]), label[spaced]
    if len(label) < _MIN_ROWS or (label != np.bincount(label).argmax()).sum() < _MIN_ROWS / 10:
        return pd.Series(dtype=float)
    owners = np.array([column.feature for column in encoder.columns])

    def explained(feature: str) -> float:
        learner = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=8, min_samples_leaf=10, random_state=0
        )
        tree = learner.fit(matrix[:, owners == feature], label).tree_
        left = np.average(tree.impurity, weights=tree.n_node_samples * (tree.children_left < 0))
        return float(1 - left / tree.impurity[0])

    return pd.Series({feature: explained(feature) for feature in np.unique(owners)}, dtype=float)
