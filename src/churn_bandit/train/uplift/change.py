"""Weighs the chance that a treatment's effect changed at some point, and what it is since.

"No break" and a break before each period are averaged by their marginal likelihood. A break may
rescale the fitted effect, and shift it in log-odds.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import linalg, special

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome

_DAYS_BETWEEN_BREAKS = 1000
_MOST_CHANCE_OF_A_BREAK = 0.3
# Prior standard deviations of the scale and the shift: before a break, and of the break itself.
_BEFORE_SD, _BREAK_SD = (1.0, 1.0), (1.0, 0.2)


@dataclass(frozen=True)
class Change:
    """What today's effect has on top of the fit to all periods, per unit of that and of slope."""

    mean: Floats = field(default_factory=lambda: np.zeros(2))
    covariance: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    chance: float = 0.0
    likeliest_day: int = 0

    @classmethod
    def fit(cls, decisions: Decisions, outcome: PseudoOutcome, effect: Floats, slope: Floats) -> Self:
        period, rows = decisions.period[outcome.rows], outcome.rows
        periods = np.unique(period[decisions.arm[rows] > 0])
        if len(periods) < 2:
            return cls()
        shapes, residual = np.column_stack([effect[rows], slope[rows]]), outcome.outcome - effect[rows]
        scaled = shapes * outcome.precision[:, None]
        grams = np.array([scaled[period == one].T @ shapes[period == one] for one in periods])
        moments = np.array([residual[period == one] @ scaled[period == one] for one in periods])
        days = np.array([decisions.day[decisions.period == one].min() for one in periods])

        # A break after the last period leaves no trace: that is the model without one.
        fits = [_fit_break(grams, moments, first) for first in range(1, len(periods) + 1)]
        evidence, means, covariances = map(np.array, zip(*fits, strict=True))
        odds = np.diff(days) / _DAYS_BETWEEN_BREAKS
        odds *= _MOST_CHANCE_OF_A_BREAK / max(odds.sum() * (1 - _MOST_CHANCE_OF_A_BREAK), _MOST_CHANCE_OF_A_BREAK)
        chances = special.softmax(evidence + np.log(np.append(odds, 1)))
        mean = chances @ (gaps := means - means[-1])
        spread = np.tensordot(chances, covariances - covariances[-1], 1) + (chances * gaps.T) @ gaps
        return cls(mean, spread - np.outer(mean, mean), float(1 - chances[-1]), int(days[1 + chances[:-1].argmax()]))

    def apply(self, effect: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """Today's effect, and the variance that the doubt adds."""
        shapes = np.column_stack([effect, slope])
        return effect + shapes @ self.mean, (shapes @ self.covariance * shapes).sum(axis=1).clip(min=0)


def _fit_break(grams: Floats, moments: Floats, first: int) -> tuple[float, Floats, Floats]:
    """The log evidence for a break before period `first`, and the moments of the latest effect."""
    after = grams[first:].sum(axis=0)
    precision = np.block([[grams.sum(axis=0), after], [after, after]])
    precision += np.diag(np.r_[_BEFORE_SD, _BREAK_SD] ** -2)
    moment, covariance = np.r_[moments.sum(axis=0), moments[first:].sum(axis=0)], linalg.inv(precision)
    latest = np.hstack([np.eye(2), np.eye(2) * (first < len(grams))])
    evidence = (moment @ covariance @ moment - np.linalg.slogdet(precision)[1]) / 2
    return float(evidence), latest @ covariance @ moment, latest @ covariance @ latest.T
