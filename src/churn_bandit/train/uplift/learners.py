"""Cross-fitted models of staying, which the Bayesian layer builds on.

They take the noise out of the transformed outcome. The gap that they see between the arms is also
a first reading of the effect, and the layer decides how far to trust it.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize, special

from churn_bandit.stats.arrays import Floats, Integers
from churn_bandit.stats.crossfit import assign_folds
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from churn_bandit.train.uplift.retention import Logistic, Trees, eras_of, shared_rules


@dataclass(frozen=True)
class Predictions:
    """All but `retention` are as of the latest era, or the layer would hide a break in them."""

    retention: Floats  # row, arm
    latest_retention: Floats
    # Row by treatment: the gap to control, less its mean, and the variance of its error.
    effect: Floats
    effect_variance: Floats

    def __getitem__(self, rows: Any) -> Predictions:
        return Predictions(*(getattr(self, one.name)[rows] for one in fields(self)))


class _Outputs(NamedTuple):
    """Log-odds are row, arm, model: in the row's own era, and in the latest."""

    log_odds: Floats
    latest_log_odds: Floats
    # Row by treatment: the logistic model's effect, and its mean square over posterior draws.
    effect: Floats
    squared_effect: Floats


@dataclass(frozen=True)
class Fold:
    logistic: Logistic
    trees: Trees

    def predict(self, matrix: Floats, eras: Floats) -> _Outputs:
        latest, model = np.zeros_like(eras), self.logistic.model
        latest[:, -1] = 1
        design = self.logistic.design(matrix, latest)
        logistic = design @ model.coefficients
        log_odds = latest_log_odds = np.dstack([logistic, self.trees.log_odds(matrix, latest)])
        if not eras[:, -1].all():
            seasons = (eras - latest) @ model.coefficients[1 : 1 + eras.shape[1]]
            log_odds = np.dstack([logistic + seasons, self.trees.log_odds(matrix, eras)])
        effect = _effect(logistic).astype(float)
        spread = sum((_effect(logistic + design @ error) - effect) ** 2 for error in model.errors)
        return _Outputs(log_odds, latest_log_odds, effect, effect**2 + spread / len(model.errors))


def _effect(log_odds: Floats) -> Floats:
    retention = special.expit(log_odds)
    return np.asarray(retention[:, 1:] - retention[:, :1])


@dataclass(frozen=True)
class Learners:
    folds: list[Fold]
    blend: Floats  # an intercept, then a weight for each model's log-odds
    # Fold by treatment. A fold's mean effect moves against that of the rows it has not seen.
    centres: Floats
    eras: int
    seed: int

    @classmethod
    def fit(cls, weighted: WeightedDecisions, seed: int) -> tuple[Self, Predictions]:
        """Return the learners, and their out-of-fold predictions for the training rows."""
        decisions = weighted.decisions
        rules, fold_of = shared_rules(decisions), assign_folds(decisions.customer, seed)
        trains = [fold_of != fold for fold in range(fold_of.max() + 1)]
        logistics = in_parallel(lambda train: Logistic.fit(weighted, train, rules, seed), trains)
        trees = in_parallel(lambda train: Trees.fit(decisions, train, rules, seed), trains)
        folds = list(map(Fold, logistics, trees, strict=True))
        outputs = _out_of_fold(folds, decisions, fold_of)
        own = outputs.log_odds[np.arange(len(decisions)), decisions.arm]
        eras = eras_of(decisions).shape[1]
        learners = cls(folds, _blend(own, decisions.retained), np.empty(0), eras, seed)
        effects = _effect(learners._blended(outputs.latest_log_odds))
        learners = replace(learners, centres=np.array([effects[~one].mean(0) for one in trains]))
        return learners, learners._predictions(outputs, learners.centres[fold_of])

    def out_of_fold(self, decisions: Decisions) -> Predictions:
        """For the decisions that they were fitted on."""
        fold_of = assign_folds(decisions.customer, self.seed)
        outputs = _out_of_fold(self.folds, decisions, fold_of)
        return self._predictions(outputs, self.centres[fold_of])

    def predict(self, matrix: Floats) -> Predictions:
        """The folds' average, as of the latest era. Their spread adds to the effect's variance."""
        latest = np.eye(self.eras)[np.full(len(matrix), -1)]
        by_fold = in_parallel(lambda fold: fold.predict(matrix, latest), self.folds)
        outputs = _Outputs(*(np.mean(one, axis=0) for one in zip(*by_fold, strict=True)))
        return self._predictions(outputs, self.centres.mean(axis=0))

    def _blended(self, log_odds: Floats) -> Floats:
        return np.asarray(self.blend[0] + log_odds @ self.blend[1:])

    def _predictions(self, outputs: _Outputs, centres: Floats) -> Predictions:
        latest, shares = outputs.latest_log_odds, self.blend[1:] / max(self.blend[1:].sum(), 1e-9)
        within_logistic = (outputs.squared_effect - outputs.effect**2).clip(min=0)
        between_models = shares.prod() * (_effect(latest[..., 0]) - _effect(latest[..., 1])) ** 2
        return Predictions(
            special.expit(self._blended(outputs.log_odds)),
            special.expit(self._blended(latest)),
            _effect(self._blended(latest)) - centres,
            within_logistic + between_models,
        )


def _out_of_fold(folds: list[Fold], decisions: Decisions, fold_of: Integers) -> _Outputs:
    eras, order = eras_of(decisions), np.argsort(np.argsort(fold_of, kind="stable"))
    parts = in_parallel(
        lambda fold: folds[fold].predict(decisions.matrix[fold_of == fold], eras[fold_of == fold]),
        range(len(folds)),
    )
    return _Outputs(*(np.concatenate(one)[order] for one in zip(*parts, strict=True)))


def _blend(log_odds: Floats, retained: Integers) -> Floats:
    """No model has a negative weight."""
    design = np.column_stack([np.ones(len(retained)), log_odds])

    def loss(weights: Floats) -> tuple[float, Floats]:
        blended = design @ weights
        slope = design.T @ (special.expit(blended) - retained)
        return float((np.logaddexp(0, blended) - retained * blended).sum()), slope

    models = log_odds.shape[1]
    start, bounds = np.r_[0, np.full(models, 1 / models)], [(None, None)] + [(0, 2)] * models
    return np.asarray(optimize.minimize(loss, start, jac=True, bounds=bounds).x)
