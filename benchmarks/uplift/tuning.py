"""Chooses a peer's settings as its user would have to: from past campaigns, without the truth."""

from collections.abc import Callable

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.uplift.methods import Estimate, Task, econml_forest

CAPACITIES = (1 / 3, 1, 3)


def choose_capacity(method: Callable[[Task, float], Estimate], task: Task) -> float:
    """The one with the least cross-validated R-loss (Nie and Wager, 2021)."""
    past, folds = task.decisions, GroupKFold(3)
    expected = cross_val_predict(
        task.boosting(), past.matrix, past.retained, cv=folds, groups=task.groups
    )
    residual, treatment_residual = past.retained - expected, (past.received - task.chance)[:, 1:]
    loss = np.zeros(len(CAPACITIES))
    splits = list(folds.split(past.matrix, groups=task.groups))
    for train, test in splits[:1] if method is econml_forest else splits:  # A forest takes minutes.
        fold = Task(task.past.iloc[train], past.features.iloc[test], task.seed)
        for index, capacity in enumerate(CAPACITIES):
            explained = (treatment_residual[test] * method(fold, capacity).mean).sum(axis=1)
            loss[index] += ((residual[test] - explained) ** 2).sum()
    return CAPACITIES[loss.argmin()]
