"""Two unlike models of staying, given the features, the era and the arm."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from churn_bandit.stats.arrays import Floats, Integers, Mask, column_major
from churn_bandit.stats.crossfit import bent, can_bend, fit_boosting, ridge_logistic
from churn_bandit.stats.hierarchical import HierarchicalLogistic
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions
from churn_bandit.train.uplift.rules import Dictionary, Rule, find_rules

_MAX_ERAS = 12
_SHARED_RULES, _SHARED_SEARCH_ROWS = 16, 100_000
# For all arms together, and for any one.
_OWN_RULES, _OWN_SEARCH_ROWS, _OWN_RULES_EACH = 32, 40_000, 8
_MAX_COLUMNS = 256
# The variance expected of a coefficient that all arms share, and of one arm's departure from it.
# An era has no departure, or it would hide the breaks that are weighed later.
_LEVEL, _ERA, _LINE, _RULE, _BEND = range(5)
_VARIANCES = np.array([[10, 0.1], [0.1, 1e-9], [0.003, 4e-4], [0.05, 4e-4], [0.015, 8e-4]])


def eras_of(decisions: Decisions) -> Floats:
    """Rows by eras: 1 for its own. They absorb seasons and trends."""
    periods = int(decisions.period.max()) + 1
    eras = min(periods, _MAX_ERAS)
    return np.asarray(np.eye(eras)[decisions.period * eras // periods])


def shared_rules(decisions: Decisions) -> list[Rule]:
    """Found once for all folds: so few are kept that they barely overfit."""
    return _search(decisions, np.arange(len(decisions)), _SHARED_RULES, _SHARED_SEARCH_ROWS)


def _search(decisions: Decisions, rows: Integers, limit: int, most_rows: int) -> list[Rule]:
    """Steps and interactions that a logistic regression misses."""
    rows = rows[:: 1 + len(rows) // most_rows]
    matrix, retained = decisions.matrix[rows], decisions.retained[rows]
    if not matrix.size or np.ptp(retained) == 0:
        return []
    inputs = np.column_stack([matrix, decisions.received[rows]])
    linear = ridge_logistic(10, tol=1e-3).fit(inputs, retained)
    expected = linear.predict_proba(inputs)[:, 1].clip(0.01, 0.99)
    variance = expected * (1 - expected)
    working = special.logit(expected) + (retained - expected) / variance
    # The lines are left in the target, so that the columns which matter most become parents.
    target = working - decisions.received[rows] @ linear.coef_[0, matrix.shape[1] :]
    repeats = len(rows) / len(np.unique(decisions.customer[rows]))
    pseudo_outcome = PseudoOutcome(np.arange(len(rows)), target, variance / np.sqrt(repeats))
    return find_rules(
        Dictionary.of(matrix), matrix, np.ones(len(rows)), pseudo_outcome, limit
    ).rules


def _with_rules(matrix: Floats, rules: list[Rule]) -> Floats:
    # Rules run from 0 to 1; stretched, they have about the spread of a feature.
    return np.column_stack([matrix, *(3 * rule(matrix, np.ones(len(matrix))) for rule in rules)])


@dataclass(frozen=True)
class Logistic:
    """Lines, bends and rules, on which each arm has its own coefficients."""

    rules: list[Rule]
    bends: Mask
    kept: Integers
    centres: Floats
    model: HierarchicalLogistic

    @classmethod
    def fit(cls, weighted: WeightedDecisions, train: Mask, shared: list[Rule], seed: int) -> Self:
        decisions, rules = weighted.decisions, list(shared)
        limit = min(max(_OWN_RULES // decisions.arms, 1), _OWN_RULES_EACH)
        for arm in range(decisions.arms):
            rows = np.flatnonzero(train & (decisions.arm == arm))
            rules += _search(decisions, rows, limit, _OWN_SEARCH_ROWS // decisions.arms)
        matrix = _with_rules(decisions.matrix[train], rules)
        columns = bent(matrix, bends := can_bend(matrix))
        counts = [decisions.matrix.shape[1], len(rules), columns.shape[1] - matrix.shape[1]]
        retained, centres = decisions.retained[train], columns.mean(axis=0)
        columns -= centres
        is_own = decisions.received[train].T > 0
        kept = _most_telling(columns, retained, is_own)
        eras = eras_of(decisions)[train]
        design, weights = _design(columns[:, kept], eras), weighted.discount[train]
        model = HierarchicalLogistic.fit(
            [(design[own], retained[own], weights[own]) for own in is_own],
            np.r_[_LEVEL, [_ERA] * eras.shape[1], np.repeat([_LINE, _RULE, _BEND], counts)[kept]],
            _VARIANCES,
            seed,
        )
        # The Bayesian layer has its own doubt about an arm's level, which must not count twice.
        model.errors[:, 0] = model.errors[:, 0].mean(axis=1, keepdims=True)
        return cls(rules, bends, kept, centres, model)

    def design(self, matrix: Floats, eras: Floats) -> Floats:
        columns = bent(_with_rules(matrix, self.rules), self.bends) - self.centres
        return _design(columns[:, self.kept], eras)


def _design(columns: Floats, eras: Floats) -> Floats:
    return np.hstack([np.ones((len(eras), 1)), eras, columns], dtype=np.float32)


def _most_telling(columns: Floats, retained: Integers, is_own: Mask) -> Integers:
    """Time grows with the cube of the columns, so keep those that move with staying in any arm."""
    rates = is_own @ retained / (sizes := is_own.sum(axis=1).clip(min=1))
    scores = (is_own * (retained - rates[:, None])).astype(np.float32) @ columns
    evidence = (scores**2 / sizes[:, None]).sum(axis=0) / columns.var(axis=0).clip(min=1e-9)
    return np.sort(np.argsort(-evidence, kind="stable")[:_MAX_COLUMNS])


@dataclass(frozen=True)
class Trees:
    rules: list[Rule]
    arms: int
    model: Any

    @classmethod
    def fit(cls, decisions: Decisions, train: Mask, rules: list[Rule], seed: int) -> Self:
        matrix, eras = _with_rules(decisions.matrix[train], rules), eras_of(decisions)[train]
        inputs = np.column_stack([matrix, eras, decisions.received[train]])
        retained, customers = decisions.retained[train], decisions.customer[train]
        model = fit_boosting(inputs, retained, customers, seed, max_features=0.5)
        return cls(rules, decisions.arms, model)

    def log_odds(self, matrix: Floats, eras: Floats) -> Floats:
        """Row by arm."""
        log_odds = np.zeros((len(matrix), self.arms))
        inputs = column_major(np.hstack([_with_rules(matrix, self.rules), eras, log_odds]))
        for arm, received in enumerate(np.eye(self.arms)):
            inputs[:, -self.arms :] = received
            log_odds[:, arm] = self.model.decision_function(inputs)
        return log_odds
