"""Cross-fitted machine learning that the Bayesian layer builds on.

Retention models take the noise out of the transformed outcome. Effect learners offer shapes that
no fixed basis holds; the Bayesian layer decides how far to trust each.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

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


def _extended(matrix: Floats, rules: list[Rule], era: Integers, eras: int) -> Floats:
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
        matrix, folds = _dated(decisions, self.rules), assign_folds(decisions.customer, self.seed)
        log_odds = _by_fold(
            folds, matrix, lambda k, x: self.retention[k].log_odds(x, decisions.arms)
        )
        return self.given(log_odds, matrix, folds)

    def given(self, log_odds: Floats, matrix: Floats, folds: Integers) -> Predictions:
        """Out of fold. Effects are as of one era, or they would hide the breaks weighed later."""
        latest, arms = log_odds, log_odds.shape[1]
        if self.eras > 1:
            matrix = matrix.copy()
            matrix[:, -self.eras :] = np.eye(self.eras)[-1]
            latest = _by_fold(folds, matrix, lambda k, x: self.retention[k].log_odds(x, arms))
        undated = matrix[:, : -self.eras]
        r_learner = _by_fold(folds, undated, lambda k, x: _predict_effects(self.effects[k], x))
        return Predictions(
            _blended(log_odds, self.blend), _effects(latest, r_learner) - self.centres[folds]
        )

    def predict(self, matrix: Floats) -> Predictions:
        """The folds' average, as of the latest era."""
        dated = _extended(matrix, self.rules, np.full(len(matrix), self.eras - 1), self.eras)
        arms, undated = len(self.effects[0]) + 1, dated[:, : -self.eras]
        log_odds = in_parallel(lambda fold: fold.log_odds(dated, arms), self.retention)
        effects = in_parallel(lambda fold: _predict_effects(fold, undated), self.effects)
        log_odds, effects, centre = (np.mean(one, 0) for one in (log_odds, effects, self.centres))
        return Predictions(_blended(log_odds, self.blend), _effects(log_odds, effects) - centre)


def _dated(decisions: Decisions, rules: list[Rule]) -> Floats:
    periods = decisions.period.max() + 1
    eras = min(periods, _MAX_ERAS)
    return _extended(decisions.matrix, rules, decisions.period * eras // periods, eras)


def _by_fold(
    folds: Integers,
    matrix: Floats,
    predict: Callable[[int, Floats], Floats],
) -> Floats:
    parts = in_parallel(lambda fold: predict(fold, matrix[folds == fold]), range(folds.max() + 1))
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
    matrix, folds = _dated(decisions, rules), assign_folds(decisions.customer, seed)
    each_fold = range(folds.max() + 1)

    def fit_retention(fold: int) -> RetentionModel:
        train = folds != fold
        inputs = _with_arm(matrix[train], decisions.arm[train], decisions.arms)
        retained = decisions.retained[train]
        return RetentionModel(
            AdditiveLogistic.fit(inputs, retained),
            fit_boosting(inputs, retained, decisions.customer[train], seed, max_features=0.5),
        )

    retention = in_parallel(fit_retention, each_fold)
    log_odds = _by_fold(folds, matrix, lambda k, x: retention[k].log_odds(x, decisions.arms))
    blend = _blend(log_odds[np.arange(len(decisions)), decisions.arm], decisions.retained)
    expected = _blended(log_odds, blend)
    pseudo_outcomes = [
        PseudoOutcome.of(weighted, expected, arm) for arm in range(1, decisions.arms)
    ]

    eras = min(int(decisions.period.max()) + 1, _MAX_ERAS)
    undated = matrix[:, :-eras]

    def fit_effect(pseudo_outcome: PseudoOutcome, fold: int) -> Any:
        train = folds[pseudo_outcome.rows] != fold
        rows, weights = pseudo_outcome.rows[train], pseudo_outcome.precision[train]
        is_treated = decisions.arm[rows] > 0
        if min(is_treated.sum(), (~is_treated).sum()) < _MIN_LEARNER_ROWS:
            return None
        return fit_boosting(
            undated[rows],
            pseudo_outcome.outcome[train],
            decisions.customer[rows],
            seed,
            weights / weights.mean(),
            max_leaf_nodes=6,
            l2_regularization=100.0,
            max_features=0.5,
        )

    effects = in_parallel(lambda k: [fit_effect(one, k) for one in pseudo_outcomes], each_fold)
    no_centres = np.zeros((len(each_fold), 1, 1))
    learners = Learners(rules, retention, effects, blend, no_centres, eras, seed)
    uncentred = learners.given(log_odds, matrix, folds).effects
    centres = np.array([uncentred[folds == fold].mean(axis=0) for fold in each_fold])
    return replace(learners, centres=centres), Predictions(expected, uncentred - centres[folds])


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
