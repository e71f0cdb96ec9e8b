"""Cross-fitted machine learning that the Bayesian layer builds on.

Retention models take the noise out of the transformed outcome. Effect learners offer shapes that
no fixed basis holds; the Bayesian layer decides how far to trust each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import optimize, special

from churn_bandit.stats.arrays import Floats, Integers
from churn_bandit.stats.crossfit import AdditiveLogistic, assign_folds, fit_boosting, ridge_logistic
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions
from churn_bandit.train.uplift.rules import Dictionary, Rule, find_rules

EFFECT_LEARNERS = ["s_learner", "r_learner"]
_MAX_ERAS = 12
_MAX_RULES = 16
_MAX_SEARCH_ROWS = 100_000
_MIN_LEARNER_ROWS = 100


@dataclass(frozen=True)
class Predictions:
    retention: Floats  # row, arm
    effects: Floats  # row, treatment, learner

    def __getitem__(self, rows: Any) -> "Predictions":
        return Predictions(self.retention[rows], self.effects[rows])


@dataclass(frozen=True)
class RetentionModel:
    """An additive and a boosted model of staying, given features, era and arm."""

    additive: AdditiveLogistic
    trees: Any

    def log_odds(self, matrix: Floats, arms: int) -> Floats:
        """Row, arm, model."""
        inputs = _with_arm(matrix, np.zeros(len(matrix), dtype=np.intp), arms)
        shifts = self.additive.model.coef_[0, matrix.shape[1] : matrix.shape[1] + arms]
        additive = self.additive.decision_function(inputs)[:, None] + shifts - shifts[0]
        trees = np.empty_like(additive)
        for arm in range(arms):
            inputs[:, -arms:] = np.eye(arms)[arm]
            trees[:, arm] = self.trees.decision_function(inputs)
        return np.stack([additive, trees], axis=2)


def _with_arm(matrix: Floats, arm: Integers, arms: int) -> Floats:
    return np.column_stack([matrix, np.eye(arms)[arm]])


def _with_rules(matrix: Floats, rules: list[Rule]) -> Floats:
    # Rules run from 0 to 1; stretched, they have about the spread of a feature.
    return np.column_stack([matrix, *(3 * rule(matrix, np.ones(len(matrix))) for rule in rules)])


def _eras(decisions: Decisions) -> Floats:
    """Rows by eras: 1 for its own. They absorb seasons and trends."""
    periods = decisions.period.max() + 1
    eras = min(periods, _MAX_ERAS)
    return np.asarray(np.eye(eras)[decisions.period * eras // periods])


def _in_latest_era(matrix: Floats, eras: int) -> Floats:
    return np.column_stack([matrix, np.tile(np.eye(eras)[-1], (len(matrix), 1))])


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
    pseudo_outcome = PseudoOutcome(np.arange(len(rows)), target, variance / np.sqrt(repeats))
    return find_rules(
        Dictionary.of(matrix), matrix, np.ones(len(rows)), pseudo_outcome, _MAX_RULES
    ).rules


@dataclass(frozen=True)
class Learners:
    """One model of each kind per fold."""

    rules: list[Rule]
    retention: list[RetentionModel]
    effects: list[list[Any]]
    blend: Floats
    # Fold, treatment, learner. A fold's mean effect moves against that of the rows it has not seen.
    centres: Floats
    eras: int
    seed: int

    def out_of_fold(self, decisions: Decisions) -> Predictions:
        """For the decisions that they were fitted on."""
        rows = _Folded.of(decisions, self.rules, self.seed)
        log_odds = rows.log_odds(self.retention)
        effects = rows.effects(self.retention, self.effects, log_odds)
        return Predictions(_blended(log_odds, self.blend), effects - self.centres[rows.folds])

    def retention_out_of_fold(self, decisions: Decisions) -> Floats:
        rows = _Folded.of(decisions, self.rules, self.seed)
        return _blended(rows.log_odds(self.retention), self.blend)

    def predict(self, matrix: Floats) -> Predictions:
        """The folds' average, as of the latest era."""
        matrix, arms = _with_rules(matrix, self.rules), len(self.effects[0]) + 1
        dated = _in_latest_era(matrix, self.eras)
        log_odds = in_parallel(lambda fold: fold.log_odds(dated, arms), self.retention)
        effects = in_parallel(lambda fold: _predict_effects(fold, matrix), self.effects)
        log_odds, effects, centre = (np.mean(one, 0) for one in (log_odds, effects, self.centres))
        return Predictions(_blended(log_odds, self.blend), _effects(log_odds, effects) - centre)


@dataclass(frozen=True)
class _Folded:
    """Training rows, each to be predicted by the models of the fold that has not seen it."""

    matrix: Floats
    eras: Floats
    folds: Integers
    arms: int

    @classmethod
    def of(cls, decisions: Decisions, rules: list[Rule], seed: int) -> Self:
        folds = assign_folds(decisions.customer, seed)
        return cls(_with_rules(decisions.matrix, rules), _eras(decisions), folds, decisions.arms)

    @cached_property
    def dated(self) -> Floats:
        return np.column_stack([self.matrix, self.eras])

    def log_odds(self, retention: list[RetentionModel], dated: Floats | None = None) -> Floats:
        return self._by_fold(
            self.dated if dated is None else dated, lambda k, x: retention[k].log_odds(x, self.arms)
        )

    def effects(
        self, retention: list[RetentionModel], effects: list[list[Any]], log_odds: Floats
    ) -> Floats:
        """As of one era, or they would hide the breaks that are weighed later."""
        if (eras := self.eras.shape[1]) > 1:
            log_odds = self.log_odds(retention, _in_latest_era(self.matrix, eras))
        r_learner = self._by_fold(self.matrix, lambda k, x: _predict_effects(effects[k], x))
        return _effects(log_odds, r_learner)

    def _by_fold(self, matrix: Floats, predict: Callable[[int, Floats], Floats]) -> Floats:
        folds = self.folds
        parts = in_parallel(lambda k: predict(k, matrix[folds == k]), range(folds.max() + 1))
        return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def _predict_effects(models: list[Any], matrix: Floats) -> Floats:
    return np.column_stack(
        [np.zeros(len(matrix)) if model is None else model.predict(matrix) for model in models]
    )


def _blended(log_odds: Floats, blend: Floats) -> Floats:
    return np.asarray(special.expit(blend[0] + log_odds @ blend[1:]))


def _effects(log_odds: Floats, r_learner: Floats) -> Floats:
    trees = special.expit(log_odds[:, :, 1])
    return np.stack([trees[:, 1:] - trees[:, :1], r_learner], axis=2)


def fit_learners(weighted: WeightedDecisions, seed: int) -> tuple[Learners, Predictions]:
    """Return the learners, and their out-of-fold predictions for the training rows."""
    decisions = weighted.decisions
    rules = _retention_rules(decisions)
    folded = _Folded.of(decisions, rules, seed)
    matrix, dated, folds = folded.matrix, folded.dated, folded.folds
    each_fold = range(folds.max() + 1)

    def fit_retention(fold: int) -> RetentionModel:
        train = folds != fold
        inputs = _with_arm(dated[train], decisions.arm[train], decisions.arms)
        retained = decisions.retained[train]
        return RetentionModel(
            AdditiveLogistic.fit(inputs, retained),
            fit_boosting(inputs, retained, decisions.customer[train], seed, max_features=0.5),
        )

    retention = in_parallel(fit_retention, each_fold)
    log_odds = folded.log_odds(retention)
    blend = _blend(log_odds[np.arange(len(decisions)), decisions.arm], decisions.retained)
    expected = _blended(log_odds, blend)
    pseudo_outcomes = [
        PseudoOutcome.of(weighted, expected, arm) for arm in range(1, decisions.arms)
    ]

    def fit_effect(pseudo_outcome: PseudoOutcome, fold: int) -> Any:
        train = folds[pseudo_outcome.rows] != fold
        rows, weights = pseudo_outcome.rows[train], pseudo_outcome.precision[train]
        is_treated = decisions.arm[rows] > 0
        if min(is_treated.sum(), (~is_treated).sum()) < _MIN_LEARNER_ROWS:
            return None
        return fit_boosting(
            matrix[rows],
            pseudo_outcome.outcome[train],
            decisions.customer[rows],
            seed,
            weights / weights.mean(),
            max_leaf_nodes=6,
            l2_regularization=100.0,
            max_features=0.5,
        )

    effects = in_parallel(lambda k: [fit_effect(one, k) for one in pseudo_outcomes], each_fold)
    uncentred = folded.effects(retention, effects, log_odds)
    centres = np.array([uncentred[folds == fold].mean(axis=0) for fold in each_fold])
    learners = Learners(rules, retention, effects, blend, centres, folded.eras.shape[1], seed)
    return learners, Predictions(expected, uncentred - centres[folds])


def _blend(log_odds: Floats, retained: Integers) -> Floats:
    """An intercept, then a weight per model that is never negative."""
    design = np.column_stack([np.ones(len(retained)), log_odds])

    def loss(weights: Floats) -> tuple[float, Floats]:
        blended = design @ weights
        slope = design.T @ (special.expit(blended) - retained)
        return float((np.logaddexp(0, blended) - retained * blended).sum()), slope

    models = log_odds.shape[1]
    start, bounds = np.r_[0, np.full(models, 1 / models)], [(None, None)] + [(0, 2)] * models
    return np.asarray(optimize.minimize(loss, start, jac=True, bounds=bounds).x)
