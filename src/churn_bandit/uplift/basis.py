"""The shapes that a treatment's effect may take, and how much of each is believed beforehand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from churn_bandit.uplift.learners import EFFECT_LEARNERS, Predictions
from churn_bandit.uplift.rules import Found, Rule
from churn_bandit.uplift.sampler import Prior

# Typical sizes in log-odds. Heavy tails let the data take any of them far higher or lower.
_LEVEL, _LINE, _CURVE, _RULE = 0.2, 0.018, 0.01, 0.02
# The typical weight on a learner's prediction.
_LEARNER = 0.15
_CENTRING_ROWS = 20_000


@dataclass(frozen=True)
class Rows:
    """Customers as one treatment's terms see them."""

    features: NDArray[np.float64]
    learnt: Predictions
    arm: int

    @cached_property
    def retention(self) -> NDArray[np.float64]:
        """Midway between the arms, where a shift in log-odds is nearly a straight line."""
        return ((self.learnt.retention[:, 0] + self.learnt.retention[:, self.arm]) / 2).clip(
            1e-4, 1 - 1e-4
        )

    @cached_property
    def slope(self) -> NDArray[np.float64]:
        return self.retention * (1 - self.retention)

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        return with_risk(self.features, self.learnt)


def with_risk(features: NDArray[np.float64], learnt: Predictions) -> NDArray[np.float64]:
    """Risk is one more column that an effect may depend on."""
    risk = -special.logit(learnt.retention.mean(axis=1).clip(1e-4, 1 - 1e-4))
    return np.asfortranarray(np.column_stack([features, risk]))


@dataclass(frozen=True)
class Term:
    name: str
    values: Callable[[Rows], NDArray[np.float64]]
    scale: float
    # Each key is a hyperparameter shared by the terms that name it; the value is its log spread.
    shrinks_with: dict[tuple[object, ...], float]
    is_level: bool = False


def evaluate(terms: list[Term], rows: Rows) -> NDArray[np.float64]:
    return np.array([term.values(rows) for term in terms]).T


def prior_of(terms: list[Term]) -> Prior:
    keys = list(dict.fromkeys(key for term in terms for key in term.shrinks_with))
    loadings = [[term.shrinks_with.get(key, 0.0) for key in keys] for term in terms]
    return Prior(np.array([term.scale for term in terms]), np.array(loadings))


def build_terms(
    past: Rows, names: list[str], is_continuous: NDArray[np.bool_], found: Found, limit: int
) -> list[Term]:
    """About `limit` terms; where they do not all fit, the more relevant columns come first."""
    terms = _level_terms(past) + _learner_terms(past)
    terms += [_rule_term(past, names, found, index) for index in range(len(found.rules))]
    columns = np.argsort(-found.relevance[: len(is_continuous)], kind="stable")
    # The more columns there are, the less is expected of each.
    thinning = min(1.0, np.sqrt(12 / max(len(columns), 1)))
    room = max(limit - len(terms), 0)
    lines = columns[: max(room // 2, 2)]
    terms += [_line(past, names, column, True, thinning) for column in lines]
    for column in lines:
        if len(terms) < limit:
            terms.append(_line(past, names, column, False, thinning))
            terms += _curves(past, names, column, thinning) if is_continuous[column] else []
    return terms


def _level_terms(past: Rows) -> list[Term]:
    """Three readings of "the same for everyone"."""
    slope, churn = past.slope.mean(), 1 - past.retention.mean()
    shapes: dict[str, tuple[Callable[[Rows], NDArray[np.float64]], float]] = {
        "constant": (lambda rows: np.ones_like(rows.slope), _LEVEL * slope / 2),
        "log-odds": (lambda rows: rows.slope, _LEVEL),
        "share of churn": (lambda rows: 1 - rows.retention, _LEVEL * slope / churn / 2),
    }
    return [
        Term(name, values, scale, {(name,): 0.7, (name, past.arm): 0.9}, is_level=True)
        for name, (values, scale) in shapes.items()
    ]


def _variation(past: Rows, family: str) -> dict[tuple[object, ...], float]:
    return {("variation",): 0.8, ("variation", past.arm): 0.7, (family,): 0.6}


def _learner_terms(past: Rows) -> list[Term]:
    def term(index: int, name: str) -> Term:
        return Term(
            name,
            lambda rows: rows.learnt.effects[:, rows.arm - 1, index],
            _LEARNER,
            {(name,): 0.7, (name, past.arm): 0.5},
        )

    return [term(index, name) for index, name in enumerate(EFFECT_LEARNERS)]


def _rule_term(past: Rows, names: list[str], found: Found, index: int) -> Term:
    rule = found.rules[index]
    level = Rule(rule.on_log_odds)
    base, values = level(past.matrix, past.slope), rule(past.matrix, past.slope)
    centre = values @ base / (base @ base)
    return Term(
        f"rule {index + 1}: " + " x ".join(names[factor.column] for factor in rule.factors),
        lambda rows: rule(rows.matrix, rows.slope) - centre * level(rows.matrix, rows.slope),
        _RULE
        * min(found.support[index], 5)
        * past.slope.mean()
        / max((values - centre * base).std(), 1e-9),
        {("rule", past.arm, index): 0.3 + 0.1 * min(found.support[index], 7)},
    )


def _of_column(past: Rows, column: int, family: str) -> dict[tuple[object, ...], float]:
    return _variation(past, family) | {("column", column): 0.6, ("column", column, past.arm): 0.8}


def _line(past: Rows, names: list[str], column: int, on_log_odds: bool, thinning: float) -> Term:
    return Term(
        names[column] + (", log-odds" if on_log_odds else ""),
        lambda rows: rows.matrix[:, column] * (rows.slope if on_log_odds else 1),
        _LINE * thinning * (1 if on_log_odds else past.slope.mean() / 2),
        _of_column(past, column, "log-odds lines" if on_log_odds else "lines"),
    )


def _curves(past: Rows, names: list[str], column: int, thinning: float) -> list[Term]:
    """Half-waves over the column's range, each less its mean and its straight-line part."""

    def curve(waves: int) -> Term:
        def wave(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.sqrt(2) * np.cos(np.pi * waves * special.ndtr(values / 1.4))

        values = past.matrix[:: 1 + len(past.matrix) // _CENTRING_ROWS, column]
        line = np.polyfit(values, wave(values), 1)
        return Term(
            f"{names[column]}, curve {waves - 1}",
            lambda rows: (
                rows.slope
                * (wave(rows.matrix[:, column]) - np.polyval(line, rows.matrix[:, column]))
            ),
            _CURVE * thinning * 2 / waves,
            _of_column(past, column, "curves"),
        )

    return [curve(waves) for waves in (2, 3, 4)]
