"""Cross-fitted machine learning that the Bayesian layer builds on.

Retention models take the noise out of the transformed outcome. Effect learners offer shapes that
no fixed basis holds; the Bayesian layer decides how far to trust each.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

from churn_bandit.crossfit import assign_folds, fit_boosting, in_parallel
from churn_bandit.decisions import Decisions

_MAX_ERAS = 12


@dataclass(frozen=True)
class Predictions:
    retention: NDArray[np.float64]  # row, arm
    effects: NDArray[np.float64]  # row, treatment, learner


@dataclass(frozen=True)
class _Inputs:
    """Features beside the era, which absorbs seasons and trends."""

    matrix: NDArray[np.float64]
    era: NDArray[np.intp]
    eras: int
    arms: int

    def __getitem__(self, keep: NDArray[np.bool_]) -> "_Inputs":
        return _Inputs(self.matrix[keep], self.era[keep], self.eras, self.arms)

    def given(self, arm: NDArray[np.intp] | int) -> NDArray[np.float64]:
        arms = np.eye(self.arms)[np.broadcast_to(arm, len(self.matrix))]
        return np.column_stack([self.matrix, np.eye(self.eras)[self.era], arms])


@dataclass(frozen=True)
class _Fold:
    linear: Any
    trees: Any

    def log_odds(self, inputs: _Inputs) -> NDArray[np.float64]:
        """Row, arm, model."""
        by_arm = [
            [model.decision_function(inputs.given(arm)) for model in (self.linear, self.trees)]
            for arm in range(inputs.arms)
        ]
        return np.transpose(by_arm, (2, 0, 1))


@dataclass(frozen=True)
class Learners:
    folds: list[_Fold]
    blend: NDArray[np.float64]
    eras: int
    arms: int

    def predict(self, matrix: NDArray[np.float64]) -> Predictions:
        """For rows outside the training data, as of the latest era."""
        inputs = _Inputs(matrix, np.full(len(matrix), self.eras - 1), self.eras, self.arms)
        log_odds = np.mean(in_parallel(lambda fold: fold.log_odds(inputs), self.folds), axis=0)
        return _predictions(log_odds, self.blend)


def _predictions(log_odds: NDArray[np.float64], blend: NDArray[np.float64]) -> Predictions:
    retention = special.expit(blend[0] + log_odds @ blend[1:])
    trees = special.expit(log_odds[:, :, 1:])
    return Predictions(retention, trees[:, 1:] - trees[:, :1])


def fit_learners(decisions: Decisions, seed: int) -> tuple[Learners, Predictions]:
    """Return the learners, and their out-of-fold predictions for the training rows."""
    periods = decisions.period.max() + 1
    eras = min(periods, _MAX_ERAS)
    inputs = _Inputs(decisions.matrix, decisions.period * eras // periods, eras, decisions.arms)
    folds = assign_folds(decisions.customer, seed)

    def fit_fold(fold: int) -> tuple[_Fold, NDArray[np.float64]]:
        train = folds != fold
        matrix, retained = inputs[train].given(decisions.arm[train]), decisions.retained[train]
        fitted = _Fold(
            LogisticRegression(C=0.3, max_iter=200).fit(matrix, retained),
            fit_boosting(matrix, retained, decisions.customer[train], seed),
        )
        return fitted, fitted.log_odds(inputs[~train])

    fits = in_parallel(fit_fold, range(folds.max() + 1))
    log_odds = np.empty((len(decisions), decisions.arms, 2))
    for fold, (_, held_out) in enumerate(fits):
        log_odds[folds == fold] = held_out
    blend = _blend(log_odds[np.arange(len(decisions)), decisions.arm], decisions.retained)
    learners = Learners([fitted for fitted, _ in fits], blend, eras, decisions.arms)
    return learners, _predictions(log_odds, blend)


def _blend(log_odds: NDArray[np.float64], retained: NDArray[np.intp]) -> NDArray[np.float64]:
    """An intercept, then a weight per model that is never negative."""
    design = np.column_stack([np.ones(len(retained)), log_odds])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        blended = design @ weights
        slope = design.T @ (special.expit(blended) - retained)
        return float((np.logaddexp(0, blended) - retained * blended).sum()), slope

    models = log_odds.shape[1]
    start, bounds = np.r_[0, np.full(models, 1 / models)], [(None, None)] + [(0, 2)] * models
    return np.asarray(optimize.minimize(loss, start, jac=True, bounds=bounds).x)
