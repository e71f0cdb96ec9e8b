"""A forward search for steps, kinks and their products: shapes too many to give bambi them all.

A rule is kept only if it beats what the best of that many useless candidates would score.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import sparse

from churn_bandit.stats.arrays import Floats, Integers, column_major
from churn_bandit.stats.splines import Spline
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome

_BINS = 20
_MAX_FACTORS = 3
_STANDING_PARENTS = 8
# What a Bayes factor charges for one free coefficient, and the log-odds that a rule must reach.
_OCCAM = 1.0
_LEAST_SUPPORT = 0.5
# Neighbouring cut points share a step between them, since their weights are tempered.
_TEMPERATURE = 1.5
# How much less likely beforehand a product is than a single column: on a standing parent, or not.
_STANDING_PENALTY, _PRODUCT_PENALTY = 10, 3


@dataclass(frozen=True, eq=False)
class Factor:
    """A piecewise-linear function of one column or, without knots, the column itself."""

    column: int
    knots: Floats = field(default_factory=lambda: np.empty(0))
    heights: Floats = field(default_factory=lambda: np.empty(0))

    def __call__(self, matrix: Floats) -> Floats:
        values = matrix[:, self.column]
        return np.interp(values, self.knots, self.heights) if len(self.knots) else values


@dataclass(frozen=True)
class Rule:
    """A product of factors, acting on the probability of staying or on its log-odds."""

    on_log_odds: bool
    factors: tuple[Factor | Spline, ...] = ()

    def __call__(self, matrix: Floats, slope: Floats) -> Floats:
        values = slope if self.on_log_odds else np.ones(len(matrix))
        for factor in self.factors:
            values = values * factor(matrix)
        return values

    def times(self, factor: Factor) -> Rule:
        return Rule(self.on_log_odds, (*self.factors, factor))


@dataclass(frozen=True)
class Dictionary:
    """Every shape of every column, as heights over bins, so one pass over rows scores them all."""

    factors: list[Factor]
    columns: Integers
    log_prior: Floats  # of a shape, among its column's
    bins: sparse.csr_array  # row, bin
    heights: sparse.csr_array  # factor, bin

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        factors, priors, bins, blocks, offset = [], [], [], [], 0
        for column, values in enumerate(matrix.T):
            edges = np.quantile(values, np.arange(1, _BINS) / _BINS, method="lower")
            if len(np.unique(edges)) < 3:
                edges = np.append(edges, values.min())
            _, index = np.unique(np.searchsorted(np.unique(edges), values), return_inverse=True)
            knots = np.bincount(index, values) / np.bincount(index)
            families = _shapes(knots)
            shapes = np.vstack(families)
            factors += [Factor(column, knots, heights) for heights in shapes]
            priors += [np.full(len(one), 1 / len(one) / len(families)) for one in families]
            bins.append(index + offset)
            blocks.append(sparse.coo_array(shapes))
            offset += len(knots)
        flat = np.column_stack(bins).ravel()
        starts = np.arange(0, len(flat) + 1, matrix.shape[1])
        return cls(
            factors,
            np.array([factor.column for factor in factors]),
            np.log(np.concatenate(priors)),
            sparse.csr_array((np.ones(len(flat)), flat, starts), shape=(len(matrix), offset)),
            sparse.block_diag(blocks, format="csr"),
        )

    def blend(self, column: int, weights: Floats) -> Factor:
        """A weighted sum of a column's shapes, rescaled to run from 0 to 1."""
        own = np.flatnonzero(self.columns == column)
        heights = weights[own] @ np.array([self.factors[index].heights for index in own])
        heights = (heights - heights.min()) / max(np.ptp(heights), 1e-300)
        return Factor(column, self.factors[own[0]].knots, heights)


def _shapes(knots: Floats) -> list[Floats]:
    """Families, each as likely as the next: the line, steps, ramps and kinks, troughs and bumps."""
    if len(knots) <= 2:
        return [knots[None]]
    if len(knots) <= 6:
        return [knots[None], (knots > knots[:-1, None]).astype(float)]
    away = knots - knots[3:-3:2, None]
    return [
        knots[None],
        (knots > knots[1:-2, None]).astype(float),
        np.vstack([np.tanh(1.3 * away), away.clip(min=0), away.clip(max=0)]),
        np.vstack([np.abs(away), away**2, np.exp(-(away**2))]),
    ]


@dataclass(frozen=True)
class Selection:
    rules: list[Rule]
    # Per rule: the log-odds that it is real. Per column: the same for its best showing alone.
    support: list[float]
    relevance: Floats


class _Search:
    """Weighted least squares of the transformed outcome on the rules found so far."""

    def __init__(
        self,
        dictionary: Dictionary,
        matrix: Floats,
        slope: Floats,
        pseudo_outcome: PseudoOutcome,
    ) -> None:
        self.dictionary = dictionary
        self.bins = dictionary.bins[pseudo_outcome.rows].T
        self.matrix, self.slope = (
            column_major(matrix[pseudo_outcome.rows]),
            slope[pseudo_outcome.rows],
        )
        self.root = np.sqrt(pseudo_outcome.precision)
        self.residual = self.root * pseudo_outcome.outcome
        self.span = np.empty((len(self.root), 0))
        self.parents: dict[Rule, tuple[Floats, ...]] = {}

    def direction(self, rule: Rule) -> Floats:
        """What the rule adds to the fit: a unit vector, or zero."""
        values = self.root * rule(self.matrix, self.slope)
        new = values - self.span @ (self.span.T @ values)
        length = np.linalg.norm(new)
        return new / length if length > 1e-3 * np.linalg.norm(values) else 0 * new

    def include(self, rule: Rule) -> None:
        direction = self.direction(rule)
        self.span = np.column_stack([self.span, direction])
        self.residual = self.residual - direction * (direction @ self.residual)

    def adopt(self, parent: Rule) -> None:
        """Let later rules multiply this one."""
        if len(parent.factors) < _MAX_FACTORS and parent not in self.parents:
            heights, values = self.dictionary.heights, self.root * parent(self.matrix, self.slope)
            mass, total = self.bins @ values**2, max(float(values @ values), 1e-12)
            centre = heights @ mass / total
            spread = heights.power(2) @ mass - total * centre**2
            self.parents[parent] = values, centre, np.where(spread > 1e-6 * total, spread, np.inf)

    def both_sides(self, parent: Rule, factor: Factor) -> list[Rule]:
        """The parent times a factor, and times its complement; both become parents in turn."""
        complement = Factor(factor.column, factor.knots, 1 - factor.heights)
        sides = [parent.times(factor), parent.times(complement)]
        for side in sides:
            self.adopt(side)
        return sides

    def weigh(self, parent: Rule) -> tuple[Floats, Floats]:
        """Per column, a log Bayes factor over its shapes; per shape, its weight in a blend."""
        values, centre, spread = self.parents[parent]
        columns, score = self.dictionary.columns, values * self.residual
        slopes = (self.dictionary.heights @ (self.bins @ score) - centre * score.sum()) / spread
        squares = slopes**2 * np.where(np.isfinite(spread), spread, 0)
        # A score far beyond what the residuals' own spread allows comes from a few heavy rows.
        energy, heights = self.bins @ score**2, self.dictionary.heights
        heavy = (
            heights.power(2) @ energy
            - 2 * centre * (heights @ energy)
            + centre**2 * (score @ score)
        )
        evidence = self.dictionary.log_prior + squares / np.maximum(heavy / spread, 1) / 2
        by_column = np.logaddexp.reduceat(evidence, np.flatnonzero(np.diff(columns, prepend=-1)))
        weights = np.exp((evidence - by_column[columns]) / _TEMPERATURE) * slopes
        return by_column - _OCCAM, weights


def find_rules(
    dictionary: Dictionary,
    matrix: Floats,
    slope: Floats,
    pseudo_outcome: PseudoOutcome,
    limit: int,
) -> Selection:
    if not len(pseudo_outcome.rows):
        return Selection([], [], np.zeros(matrix.shape[1]))
    search = _Search(dictionary, matrix, slope, pseudo_outcome)
    roots = [Rule(False), Rule(True)]
    for rule in roots:
        search.include(rule)
        search.adopt(rule)
    found = Selection([], [], np.maximum(*(search.weigh(rule)[0] for rule in roots)))
    # A pure interaction shows in neither of its columns alone, so some parents always stand.
    standing = [
        roots[1].times(dictionary.factors[np.searchsorted(dictionary.columns, column)])
        for column in np.argsort(-found.relevance, kind="stable")[:_STANDING_PARENTS]
    ]
    for rule in standing:
        search.adopt(rule)

    def propose(parent: Rule) -> tuple[float, Rule, Factor]:
        by_column, weights = search.weigh(parent)
        if parent in roots:
            rivals = len(roots)
        else:
            rivals = (
                _STANDING_PENALTY * len(standing)
                if parent in standing
                else _PRODUCT_PENALTY * (len(search.parents) - len(standing))
            )
        support = by_column.max() - np.log(rivals * len(by_column))
        return float(support), parent, dictionary.blend(int(by_column.argmax()), weights)

    last_support: dict[Rule, float] = {}

    def best_proposal() -> tuple[float, Rule, Factor]:
        """Support seldom rises as rules are added, so most parents need no second look."""
        proposals: list[tuple[float, Rule, Factor]] = []
        for parent in sorted(search.parents, key=lambda one: -last_support.get(one, np.inf)):
            best = max((one[0] for one in proposals), default=-np.inf)
            if best >= max(last_support.get(parent, np.inf), _LEAST_SUPPORT):
                break
            proposals.append(propose(parent))
            last_support[parent] = proposals[-1][0]
        return max(proposals, key=lambda one: one[0])

    while len(found.rules) < limit:
        support, parent, factor = best_proposal()
        if support < _LEAST_SUPPORT:
            break
        if parent in standing:
            # It stood as a straight line; now that its partner is known, it can take a shape.
            column = parent.factors[0].column
            parent = max(
                search.both_sides(Rule(True), factor), key=lambda one: search.weigh(one)[0][column]
            )
            factor = dictionary.blend(column, search.weigh(parent)[1])
        sides = search.both_sides(parent, factor)
        rescaled = [Rule(not side.on_log_odds, side.factors) for side in sides]
        rule = max(sides + rescaled, key=lambda one: abs(search.direction(one) @ search.residual))
        for added in [rule] if len(rule.factors) == 1 or parent in found.rules else [rule, parent]:
            search.include(added)
            found.rules.append(added)
            found.support.append(support)
    return found
