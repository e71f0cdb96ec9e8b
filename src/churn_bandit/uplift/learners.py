"""Cross-fitted machine learning that the Bayesian layer builds on.

Retention models take the noise out of the transformed outcome. Effect learners offer shapes that
no fixed basis holds; the Bayesian layer decides how far to trust each.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from churn_bandit.crossfit import (
    AdditiveLogistic,
    assign_folds,
    fit_boosting,
    in_parallel,
    ridge_logistic,
)
from churn_bandit.decisions import Decisions
from churn_bandit.uplift.contrast import Contrast, Evidence
from churn_bandit.uplift.rules import Dictionary, Rule, find_rules

EFFECT_LEARNERS = ["s_learner", "r_learner"]
_MAX_ERAS = 12
_MAX_RULES = 16
_MAX_SEARCH_ROWS = 100_000
_MIN_LEARNER_ROWS = 100


@dataclass(frozen=True)
class Predictions:
    retention: NDArray[np.float64]  # row, arm
    effects: NDArray[np.float64]  # row, treatment, learner

    def __getitem__(self, rows: Any) -> "Predictions":
        return Predictions(self.retention[rows], self.effects[rows])


@dataclass(frozen=True)
class _Retention:
    """An additive and a boosted model of staying, given features, era and arm."""

    additive: AdditiveLogistic
    trees: Any

    def log_odds(self, matrix: NDArray[np.float64], arms: int) -> NDArray[np.float64]:
        """Row, arm, model."""
        inputs = _with_arm(matrix, np.zeros(len(matrix), dtype=np.intp), arms)
        shifts = self.additive.model.coef_[0, matrix.shape[1] : matrix.shape[1] + arms]
        additive = self.additive.decision_function(inputs)[:, None] + shifts - shifts[0]
        trees = np.empty_like(additive)
        for arm in range(arms):
            inputs[:, -arms:] = np.eye(arms)[arm]
            trees[:, arm] = self.trees.decision_function(inputs)
        return np.stack([additive, trees], axis=2)


def _with_arm(matrix: NDArray[np.float64], arm: NDArray[np.intp], arms: int) -> NDArray[np.float64]:
    return np.column_stack([matrix, np.eye(arms)[arm]])


def _extended(
    matrix: NDArray[np.float64], rules: list[Rule], era: NDArray[np.intp], eras: int
) -> NDArray[np.float64]:
    """The features, the rules found in retention, and the era, which absorbs seasons and trends."""
    # Rules run from 0 to 1; stretched, they have about the spread of a feature.
    found = [3 * rule(matrix, np.ones(len(matrix))) for rule in rules]
    return np.column_stack([matrix, *found, np.eye(eras)[era]])


def _retention_rules(decisions: Decisions) -> list[Rule]:
    """Interactions that a logistic regression misses. So few are kept that they barely overfit."""
    rows = np.arange(0, len(decisions), 1 + len(decisions) // _MAX_SEARCH_ROWS)
    matrix, retained = decisions.matrix[rows], decisions.retained[rows]
    if not matrix.size or np.ptp(retained) == 0:
        return []
    inputs = _with_arm(matrix, decisions.arm[rows], decisions.arms)
    linear = ridge_logistic(10, tol=1e-3).fit(inputs, retained)
    expected = linear.predict_proba(inputs)[:, 1].clip(0.01, 0.99)
    variance = expected * (1 - expected)
    working = special.logit(expected) + (retained - expected) / variance
    # The lines are left in the target, so that the columns which matter most become parents.
    target = working - inputs[:, matrix.shape[1] :] @ linear.coef_[0, matrix.shape[1] :]
    repeats = len(rows) / len(np.unique(decisions.customer[rows]))
    contrast = Contrast(np.arange(len(rows)), target, variance / np.sqrt(repeats))
    return find_rules(Dictionary.of(matrix), matrix, np.ones(len(rows)), contrast, _MAX_RULES).rules


@dataclass(frozen=True)
class Learners:
    """One model of each kind per fold."""

    rules: list[Rule]
    retention: list[_Retention]
    effects: list[list[Any]]
    blend: NDArray[np.float64]
    centre: NDArray[np.float64]  # treatment, learner
    eras: int

    def predict(self, matrix: NDArray[np.float64]) -> Predictions:
        """The folds' average, as of the latest era."""
        dated = _extended(matrix, self.rules, np.full(len(matrix), self.eras - 1), self.eras)
        arms = len(self.effects[0]) + 1
        log_odds = in_parallel(lambda fold: fold.log_odds(dated, arms), self.retention)
        effects = in_parallel(lambda fold: _predict_effects(fold, dated), self.effects)
        learnt = _predictions(np.mean(log_odds, axis=0), self.blend, np.mean(effects, axis=0))
        return Predictions(learnt.retention, learnt.effects - self.centre)


def _predict_effects(models: list[Any], matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack(
        [np.zeros(len(matrix)) if model is None else model.predict(matrix) for model in models]
    )


def _predictions(
    log_odds: NDArray[np.float64], blend: NDArray[np.float64], r_learner: NDArray[np.float64]
) -> Predictions:
    trees = special.expit(log_odds[:, :, 1])
    effects = np.stack([trees[:, 1:] - trees[:, :1], r_learner], axis=2)
    return Predictions(special.expit(blend[0] + log_odds @ blend[1:]), effects)


def fit_learners(evidence: Evidence, seed: int) -> tuple[Learners, Predictions]:
    """Return the learners, and their out-of-fold predictions for the training rows."""
    decisions = evidence.decisions
    periods = decisions.period.max() + 1
    eras = min(periods, _MAX_ERAS)
    rules = _retention_rules(decisions)
    matrix = _extended(decisions.matrix, rules, decisions.period * eras // periods, eras)
    folds = assign_folds(decisions.customer, seed)
    each_fold = range(folds.max() + 1)

    def out_of_fold(parts: list[NDArray[np.float64]]) -> NDArray[np.float64]:
        return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]

    def fit_retention(fold: int) -> _Retention:
        train = folds != fold
        inputs = _with_arm(matrix[train], decisions.arm[train], decisions.arms)
        retained = decisions.retained[train]
        return _Retention(
            AdditiveLogistic.fit(inputs, retained),
            fit_boosting(inputs, retained, decisions.customer[train], seed, max_features=0.5),
        )

    retention = in_parallel(fit_retention, each_fold)
    log_odds = out_of_fold(
        in_parallel(lambda k: retention[k].log_odds(matrix[folds == k], decisions.arms), each_fold)
    )
    blend = _blend(log_odds[np.arange(len(decisions)), decisions.arm], decisions.retained)
    expected = special.expit(blend[0] + log_odds @ blend[1:])
    contrasts = [Contrast.of(evidence, expected, arm) for arm in range(1, decisions.arms)]

    def fit_effect(contrast: Contrast, fold: int) -> Any:
        train = folds[contrast.rows] != fold
        rows, weights = contrast.rows[train], contrast.precision[train]
        is_treated = decisions.arm[rows] > 0
        if min(is_treated.sum(), (~is_treated).sum()) < _MIN_LEARNER_ROWS:
            return None
        return fit_boosting(
            matrix[rows],
            contrast.outcome[train],
            decisions.customer[rows],
            seed,
            weights / weights.mean(),
            max_leaf_nodes=6,
            l2_regularization=100.0,
            max_features=0.5,
        )

    effects = in_parallel(lambda k: [fit_effect(one, k) for one in contrasts], each_fold)
    r_learner = out_of_fold(
        in_parallel(lambda k: _predict_effects(effects[k], matrix[folds == k]), each_fold)
    )
    learnt = _predictions(log_odds, blend, r_learner)
    # A fold's mean effect moves against that of the rows it has not seen, so it is taken out.
    centres = np.array([learnt.effects[folds == fold].mean(axis=0) for fold in each_fold])
    learners = Learners(rules, retention, effects, blend, centres.mean(axis=0), eras)
    return learners, Predictions(learnt.retention, learnt.effects - centres[folds])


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
