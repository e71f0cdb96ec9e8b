"""Which features move a treatment's effect, and the few segments where it helps or harms most."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from churn_bandit import noise
from churn_bandit.decisions import Decisions
from churn_bandit.encoding import Encoder
from churn_bandit.evaluation.effects import MIN_ARM_ROWS
from churn_bandit.evaluation.held_out import HeldOut
from churn_bandit.intervals import Z90, Clusters
from churn_bandit.uplift import UpliftModel
from churn_bandit.uplift.basis import Rows
from churn_bandit.uplift.layer import refit_on

_TREE_ROWS = 20_000


def _has_both_arms(decisions: Decisions, rows: NDArray[np.bool_], arm: int) -> bool:
    return bool(np.bincount(decisions.arm[rows], minlength=arm + 1)[[0, arm]].min() >= MIN_ARM_ROWS)


def drivers(decisions: Decisions, held_out: HeldOut, arm: int) -> pd.DataFrame:
    """Per feature: how far predicted uplift moves with it, and the measured high-low gap."""
    predicted, observed = held_out.uplift_mean[:, arm - 1], held_out.observed_uplift[:, arm - 1]
    is_measured, clusters = held_out.is_measured[:, arm - 1], Clusters(decisions.customer)
    rows = []
    for column, values in zip(decisions.encoder.columns, decisions.matrix.T, strict=True):
        edges = np.quantile(values, [0.2, 0.4, 0.5, 0.6, 0.8])
        cut = (
            edges[2]
            if (values > edges[2]).any()
            else values[values < edges[2]].max(initial=edges[2])
        )
        bins = np.searchsorted(np.append(np.unique(edges), np.inf), values) + (values > cut)
        sizes = np.bincount(bins)
        means = np.bincount(bins, predicted - predicted.mean()) / sizes.clip(min=1)
        row = {
            "feature": column.name,
            "importance": np.sqrt(sizes @ means**2 / len(values)),
            "high_side": column.describe(cut, is_above=True),
        }
        sides = [is_measured & (values > cut), is_measured & (values <= cut)]
        if all(_has_both_arms(decisions, side, arm) for side in sides):
            high, low = (side * (observed - observed[side].mean()) / side.sum() for side in sides)
            gap, margin = (
                observed[sides[0]].mean() - observed[sides[1]].mean(),
                Z90 * clusters.error(high - low),
            )
            row |= {
                "effect_gap": gap,
                "effect_gap_lower": gap - margin,
                "effect_gap_upper": gap + margin,
            }
        rows.append(row)
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Segments:
    """Per treatment, a tree of two questions. Half the customers shape it; the rest measure it."""

    trees: list[Any]
    names: list[NDArray[np.object_]]
    is_measuring: NDArray[np.bool_]

    @classmethod
    def fit(cls, model: UpliftModel, seed: int) -> Self:
        decisions = model.decisions
        is_measuring = noise.uniform(decisions.customer, seed, "segments") < 0.5
        spaced = slice(None, None, 1 + len(decisions) // _TREE_ROWS)
        matrix, learnt = decisions.matrix[spaced], model.out_of_fold[spaced]
        trees = []
        for arm, posterior in enumerate(refit_on(model.layer, model.out_of_fold, ~is_measuring), 1):
            uplift, _ = posterior.at(Rows(matrix, learnt, arm))
            tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=0.08, random_state=seed)
            trees.append(tree.fit(matrix, uplift))
        return cls(
            trees, [_name_nodes(tree.tree_, decisions.encoder) for tree in trees], is_measuring
        )

    def of(self, matrix: NDArray[np.float64], arm: int) -> NDArray[np.object_]:
        return self.names[arm - 1][self.trees[arm - 1].apply(matrix)]

    def effects(self, decisions: Decisions, held_out: HeldOut, arm: int) -> pd.DataFrame:
        segments, clusters = self.of(decisions.matrix, arm), Clusters(decisions.customer)
        rows = []
        for name in pd.unique(segments):
            inside = segments == name
            measured = inside & self.is_measuring & held_out.is_measured[:, arm - 1]
            row = {"segment": name, "customer_share": inside.mean()}
            if _has_both_arms(decisions, measured, arm):
                interval = clusters.mean(held_out.observed_uplift[:, arm - 1], 1.0 * measured)
                row |= zip(("effect", "effect_lower", "effect_upper"), interval, strict=True)
            rows.append(row)
        return pd.DataFrame(rows)


def _name_nodes(tree: Any, encoder: Encoder) -> NDArray[np.object_]:
    paths: dict[int, list[str]] = {0: []}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        column = encoder.columns[tree.feature[node]]
        for child, is_above in (
            (tree.children_left[node], False),
            (tree.children_right[node], True),
        ):
            paths[child] = [*paths[node], column.describe(tree.threshold[node], is_above)]
    return np.array(
        [" and ".join(paths[node]) or "everyone" for node in range(tree.node_count)], dtype=object
    )
