"""A few kinds of customer for whom a treatment's effect differs most, named in plain words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Keys, Mask
from churn_bandit.stats.encoding import Encoder, never_empty
from churn_bandit.stats.labels import PLAIN_ENOUGH, Cut, Labels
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
    def fit(
        cls, weighted: WeightedDecisions, learnt: Predictions, seed: int, labels: Labels
    ) -> Self:
        decisions, trees = weighted.decisions, []
        posteriors = Regression(
            weighted.among(~measures_segments(decisions.customer, seed)), learnt
        ).sample_briefly(seed)
        spaced = slice(None, None, 1 + len(decisions) // _TREE_ROWS)
        matrix, encoder = decisions.matrix[spaced], decisions.encoder
        is_plain = np.array([not labels.of(column).is_obscure for column in encoder.columns])
        for arm, posterior in enumerate(posteriors, start=1):
            uplift = posterior.effect(Rows(matrix, learnt[spaced], arm))
            trees.append(_grow(matrix, is_plain, uplift, seed))
        return cls(trees, [_name_nodes(tree.tree_, encoder, labels) for tree in trees])

    def of(self, matrix: Floats, arm: int) -> NDArray[np.object_]:
        nodes = self.trees[arm - 1].apply(never_empty(matrix))
        return np.array(self.names[arm - 1], dtype=object)[nodes]


def _grow(matrix: Floats, is_plain: Mask, uplift: Floats, seed: int) -> Any:
    """On the features that a marketer can act on, unless the others tell far more."""
    plain, full = (
        DecisionTreeRegressor(max_depth=2, min_samples_leaf=_LEAST_SHARE, random_state=seed).fit(
            never_empty(columns), uplift
        )
        for columns in (matrix * is_plain, matrix)
    )
    explained = [tree.score(never_empty(matrix), uplift) for tree in (plain, full)]
    return plain if explained[0] >= PLAIN_ENOUGH * explained[1] else full


def _name_nodes(tree: Any, encoder: Encoder, labels: Labels) -> list[str]:
    paths: dict[int, list[Cut]] = {0: []}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        column, score = encoder.columns[tree.feature[node]], tree.threshold[node]
        paths[tree.children_left[node]] = [*paths[node], Cut(column, score, is_above=False)]
        paths[tree.children_right[node]] = [*paths[node], Cut(column, score, is_above=True)]
    return [labels.describe(paths[node], encoder) or "everyone" for node in range(tree.node_count)]
