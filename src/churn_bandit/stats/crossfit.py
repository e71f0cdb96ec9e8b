"""Folds that keep each customer together, and the learners that are fitted on them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from churn_bandit.stats import noise, splines
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask

# With many rows, part of the data teaches a learner nearly as much, and longer steps do no harm.
_MANY_ROWS = 40_000
_STOPPING_SHARE = 0.15
# Features have about unit spread. Rounded, they spare scikit-learn its slow weighted binning.
_STEPS_PER_UNIT = 16
# Small, so that the ridge penalty holds the bends back more than the lines.
_BEND_SIZES = [0.21, 0.14]
_FEWEST_VALUES_TO_BEND = 5

_pools = ThreadpoolController()


def assign_folds(keys: Keys, seed: int) -> Integers:
    """Deal customers into folds of equal size."""
    folds = 5 if len(keys) <= _MANY_ROWS else 3 if len(keys) <= 3 * _MANY_ROWS else 2
    _, rank = np.unique(noise.uniform(keys, seed, "fold"), return_inverse=True)
    return rank % folds


def ridge_logistic(penalty: float, **settings: float) -> LogisticRegression:
    """scikit-learn 1.10 takes the penalty as alpha. The 1.9 that EconML needs has only C."""
    has_alpha = "alpha" in LogisticRegression().get_params()
    return LogisticRegression(**{"alpha": penalty} if has_alpha else {"C": 1 / penalty}, **settings)


def fit_boosting(
    matrix: Floats,
    target: NDArray[Any],
    keys: Keys,
    seed: int,
    weights: Floats | None = None,
    **settings: float,
) -> Any:
    """Fit boosted trees, classifying an integer target, until held-out customers stop gaining."""
    classifies = target.dtype.kind != "f"
    learner = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
    stops = noise.uniform(keys, seed, "stopping") < _STOPPING_SHARE
    if classifies:
        stops[np.unique(target, return_index=True)[1]] = False  # Every class is seen in fitting.
    matrix = np.round(matrix * _STEPS_PER_UNIT) / _STEPS_PER_UNIT
    stride = float(np.clip(len(target) / _MANY_ROWS, 1, 2))
    defaults = {
        "learning_rate": 0.1 * stride,
        "max_iter": int(300 / stride),
        "max_leaf_nodes": 8,
        "min_samples_leaf": 40,
        "l2_regularization": 5.0,
        "max_bins": 127,
    }
    if stops.sum() < 2:
        model = learner(**defaults | settings | {"max_iter": 1}, random_state=seed)
        return model.fit(matrix, target)
    model = learner(**defaults | settings, early_stopping=True, random_state=seed)
    # Its threads wait for each other at every split, which on a busy machine takes minutes.
    with _pools.limit(limits=1, user_api="openmp"):
        return model.fit(
            matrix[~stops],
            target[~stops],
            sample_weight=None if weights is None else weights[~stops],
            X_val=matrix[stops],
            y_val=target[stops],
            sample_weight_val=None if weights is None else weights[stops],
        )


@dataclass(frozen=True)
class AdditiveLogistic:
    """Logistic regression in which each continuous column may bend."""

    model: LogisticRegression
    bends: Mask

    @classmethod
    def fit(cls, matrix: Floats, target: Integers) -> Self:
        model, bends = ridge_logistic(10, max_iter=100, tol=3e-4), can_bend(matrix)
        return cls(model.fit(bent(matrix, bends), target), bends)

    def predict_proba(self, matrix: Floats) -> Floats:
        return self.model.predict_proba(bent(matrix, self.bends))


def can_bend(matrix: Floats) -> Mask:
    spaced = matrix[:: max(1, len(matrix) // 2000)]
    return np.array([len(np.unique(one)) >= _FEWEST_VALUES_TO_BEND for one in spaced.T], bool)


def bent(matrix: Floats, bends: Mask) -> Floats:
    """The columns, then two curves of each that bends."""
    nearest = splines.nearest(matrix[:, bends])
    curves = [
        (size * curve)[nearest] for size, curve in zip(_BEND_SIZES, splines.CURVES, strict=False)
    ]
    return np.hstack([matrix, *curves], dtype=np.float32)
