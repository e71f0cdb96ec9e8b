"""The shapes that a treatment's effect may take, and how much of each is believed beforehand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from churn_bandit.stats import splines
from churn_bandit.stats.arrays import Floats, Integers, column_major
from churn_bandit.stats.crossfit import can_bend
from churn_bandit.train.uplift.learners import Predictions
from churn_bandit.train.uplift.marginal import Prior
from churn_bandit.train.uplift.rules import Factor, Rule, Selection

# Typical sizes in log-odds. Heavy tails let the data take any of them far higher or lower.
_LEVEL, _LINE, _CURVE, _RULE = 0.2, 0.01, 0.02, 0.012
# The typical weight on the learners' effect.
_LEARNER = 0.4
# In `Rows.matrix`.
_CHURN_COLUMN, _EFFECT_COLUMN = -2, -1
# Log spreads of the scales that a group of terms shares: over all treatments, and within one.
_LEVEL_SPREADS, _LEARNER_SPREADS = (0.7, 0.9), (0.7, 0.5)
_VARIATION_SPREADS, _COLUMN_SPREADS, _FAMILY_SPREAD = (0.8, 0.7), (0.6, 0.8), 0.6
# Beyond this many columns, less is expected of each.
_USUAL_COLUMNS = 12
_CURVES_EACH = 2
_CENTRING_ROWS = 5000
_NEAR_CERTAIN = 1e-4
# With this many decisions, a treatment takes half of the common level.
_HALF_TRIED = 30


@dataclass(frozen=True)
class Rows:
    """Customers as one treatment's terms see them."""

    features: Floats
    learnt: Predictions
    arm: int

    @cached_property
    def retention(self) -> Floats:
        """Midway between the arms, where a shift in log-odds is nearly a straight line."""
        midway = self.learnt.latest_retention[:, [0, self.arm]].mean(axis=1)
        return midway.clip(_NEAR_CERTAIN, 1 - _NEAR_CERTAIN)

    @cached_property
    def slope(self) -> Floats:
        return self.retention * (1 - self.retention)

    @cached_property
    def matrix(self) -> Floats:
        """The features and risk, then the chance of churn and the learners' effect."""
        effect = self.learnt.effect[:, self.arm - 1]
        return np.vstack([with_risk(self.features, self.learnt).T, 1 - self.retention, effect]).T


def with_risk(features: Floats, learnt: Predictions) -> Floats:
    """Risk is one more column that an effect may depend on."""
    risk = -special.logit(
        learnt.latest_retention.mean(axis=1).clip(_NEAR_CERTAIN, 1 - _NEAR_CERTAIN)
    )
    return column_major(np.column_stack([features, risk]))


@dataclass(frozen=True)
class Term:
    name: str
    rule: Rule
    scale: float
    # Each key is a hyperparameter shared by the terms that name it; the value is its log spread.
    shrinks_with: dict[str, float]
    centre: float = 0.0
    is_level: bool = False

    def __call__(self, rows: Rows) -> Floats:
        values = self.rule(rows.matrix, rows.slope)
        return values - self.centre * (rows.slope if self.rule.on_log_odds else 1)


def evaluate(terms: list[Term], rows: Rows) -> Floats:
    return np.array([term(rows) for term in terms]).T


def prior_of(terms: list[Term]) -> Prior:
    keys = list(dict.fromkeys(key for term in terms for key in term.shrinks_with))
    loadings = [[term.shrinks_with.get(key, 0.0) for key in keys] for term in terms]
    return Prior(np.array([term.scale for term in terms]), np.array(loadings))


def with_common_level(by_treatment: list[list[Term]], sizes: Integers) -> tuple[list[Term], Floats]:
    """All terms, then a shift in log-odds that the tried treatments have in common; and the matrix
    that turns those coefficients into the treatments' own.

    Without it, an effect that many treatments show would be put down to their controls' luck.
    """
    terms = [term for own in by_treatment for term in own]
    shares = [
        (term.is_level and term.rule.on_log_odds) * size / (size + _HALF_TRIED)
        for own, size in zip(by_treatment, sizes, strict=True)
        for term in own
    ]
    common = Term("common level", Rule(True), _LEVEL, {"common level": _LEVEL_SPREADS[0]})
    return [*terms, common], np.column_stack([np.eye(len(terms)), shares])


def build_terms(past: Rows, names: list[str], found: Selection, limit: int) -> list[Term]:
    """About `limit` terms; where they do not all fit, the more relevant features come first."""
    terms = [*_level_terms(past), _learner_term(past)]
    terms += [_rule_term(past, names, found, index) for index in range(len(found.rules))]
    columns = np.argsort(-found.relevance[: past.features.shape[1]], kind="stable").tolist()
    thinning = min(1.0, _USUAL_COLUMNS / max(len(columns), 1))
    terms += [
        _line(past, names, column, on_log_odds, thinning)
        for column in columns[: max((limit - len(terms)) // 2, 1)]
        for on_log_odds in (True, False)
    ]
    # All or none: curves chosen for their showing would overstate how much the rest can bend.
    bending = np.flatnonzero(can_bend(past.features)).tolist()
    if len(terms) + _CURVES_EACH * len(bending) <= limit:
        terms += [curve for column in bending for curve in _curves(past, names, column, thinning)]
    return terms


def _shared(group: str, past: Rows, spreads: tuple[float, float]) -> dict[str, float]:
    return {group: spreads[0], f"{group}, arm {past.arm}": spreads[1]}


def _level_terms(past: Rows) -> list[Term]:
    """Three readings of "the same for everyone"."""
    slope, churn = past.slope.mean(), 1 - past.retention.mean()
    of_churn = Rule(False, (Factor(_CHURN_COLUMN),))
    return [
        Term(name, rule, scale, _shared(name, past, _LEVEL_SPREADS), is_level=True)
        for name, rule, scale in [
            ("constant", Rule(False), _LEVEL * slope / 2),
            ("log-odds", Rule(True), _LEVEL),
            ("share of churn", of_churn, _LEVEL * slope / churn / 2),
        ]
    ]


def _learner_term(past: Rows) -> Term:
    effect = Rule(False, (Factor(_EFFECT_COLUMN),))
    return Term("learner", effect, _LEARNER, _shared("learner", past, _LEARNER_SPREADS))


def _rule_term(past: Rows, names: list[str], found: Selection, index: int) -> Term:
    """The better supported a rule, the larger and the freer its coefficient may be."""
    rule, support = found.rules[index], found.support[index]
    level, values = Rule(rule.on_log_odds)(past.matrix, past.slope), rule(past.matrix, past.slope)
    centre = float(values @ level / (level @ level))
    return Term(
        f"rule {index + 1}: " + " x ".join(names[factor.column] for factor in rule.factors),
        rule,
        _RULE * min(support, 5) * past.slope.mean() / max((values - centre * level).std(), 1e-9),
        {f"rule {index}, arm {past.arm}": 0.3 + 0.1 * min(support, 7)},
        centre,
    )


def _of_column(past: Rows, column: int, family: str) -> dict[str, float]:
    variation = _shared("variation", past, _VARIATION_SPREADS)
    return variation | {family: _FAMILY_SPREAD} | _shared(f"column {column}", past, _COLUMN_SPREADS)


def _line(past: Rows, names: list[str], column: int, on_log_odds: bool, thinning: float) -> Term:
    return Term(
        names[column] + (", log-odds" if on_log_odds else ""),
        Rule(on_log_odds, (Factor(column),)),
        _LINE * thinning * (1 if on_log_odds else past.slope.mean() / 2),
        _of_column(past, column, "log-odds lines" if on_log_odds else "lines"),
    )


def _curves(past: Rows, names: list[str], column: int, thinning: float) -> list[Term]:
    """Splines, each less its mean and its straight-line part. Less is expected of a wiggly one."""
    values = past.matrix[:: 1 + len(past.matrix) // _CENTRING_ROWS, column]
    points = splines.nearest(values)

    def curve(order: int, heights: Floats) -> Term:
        bend = heights - np.polyval(np.polyfit(values, heights[points], 1), splines.GRID)
        return Term(
            f"{names[column]}, curve {order}",
            Rule(True, (splines.Spline(column, bend),)),
            _CURVE * thinning * 2 / (order + 1),
            _of_column(past, column, "curves"),
        )

    return [curve(*one) for one in enumerate(splines.CURVES[:_CURVES_EACH], start=1)]
