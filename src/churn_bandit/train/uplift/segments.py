"""A few kinds of customer for whom a treatment's effect differs most, named in plain words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Keys, Mask
from churn_bandit.stats.encoding import Encoder, never_empty
from churn_bandit.train.uplift.basis import Rows
from churn_bandit.train.uplift.layer import Regression
from churn_bandit.train.uplift.learners import Predictions
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

_TREE_ROWS = 5000
_LEAST_SHARE = 0.08


def measures_segments(customers: Keys, seed: int) -> Mask:
    """Half the customers shape the segments, so that the others can measure them."""
    return noise.uniform(customers, seed, "segments") < 0.5


@dataclass(frozen=True)
class Segments:
    """Per treatment, a tree of two questions, and a name for each of its nodes."""

    trees: list[Any]
    names: list[list[str]]

    @classmethod
    def fit(cls, weighted: WeightedDecisions, learnt: Predictions, seed: int) -> Self:
        decisions, trees = weighted.decisions, []
        posteriors = Regression(
            weighted.among(~measures_segments(decisions.customer, seed)), learnt
        ).sample_briefly(seed)
        spaced = slice(None, None, 1 + len(decisions) // _TREE_ROWS)
        for arm, posterior in enumerate(posteriors, start=1):
            uplift = posterior.effect(Rows(decisions.matrix[spaced], learnt[spaced], arm))
            tree = DecisionTreeRegressor(
                max_depth=2, min_samples_leaf=_LEAST_SHARE, random_state=seed
            )
            trees.append(tree.fit(never_empty(decisions.matrix[spaced]), uplift))
        return cls(trees, [_name_nodes(tree.tree_, decisions.encoder) for tree in trees])

    def of(self, matrix: Floats, arm: int) -> NDArray[np.object_]:
        nodes = self.trees[arm - 1].apply(never_empty(matrix))
        return np.array(self.names[arm - 1], dtype=object)[nodes]


def _name_nodes(tree: Any, encoder: Encoder) -> list[str]:
    paths: dict[int, list[str]] = {0: []}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        column, cut = encoder.columns[tree.feature[node]], tree.threshold[node]
        paths[tree.children_left[node]] = [*paths[node], column.describe(cut, is_above=False)]
        paths[tree.children_right[node]] = [*paths[node], column.describe(cut, is_above=True)]
    return [" and ".join(paths[node]) or "everyone" for node in range(tree.node_count)]
