"""Weighs the chance that a treatment's effect changed at some point, and what it is since.

"No break" and a break before each period are averaged by their marginal likelihood. A break either
ends the effect, or rescales it and shifts it in log-odds.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import linalg, special

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome

_DAYS_BETWEEN_BREAKS = 1000
_MOST_ODDS = 0.4
# Prior standard deviations of the scale and the shift: before a break, and of the break itself.
_BEFORE_SD, _BREAK_SD = (1.0, 1.0), (1.0, 0.2)


@dataclass(frozen=True)
class Change:
    """What today's effect adds to the fit to all periods: multiples of that and of the slope."""

    mean: Floats = field(default_factory=lambda: np.zeros(2))
    covariance: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    chance: float = 0.0
    likeliest_day: int = 0

    @classmethod
    def fit(
        cls, decisions: Decisions, outcome: PseudoOutcome, effect: Floats, slope: Floats
    ) -> Self:
        period, rows = decisions.period[outcome.rows], outcome.rows
        periods = np.unique(period[decisions.arm[rows] > 0])
        if len(periods) < 2:
            return cls()
        shapes, residual = (
            np.column_stack([effect[rows], slope[rows]]),
            outcome.outcome - effect[rows],
        )
        scaled = shapes * outcome.precision[:, None]
        grams = np.array([scaled[period == one].T @ shapes[period == one] for one in periods])
        moments = np.array([residual[period == one] @ scaled[period == one] for one in periods])
        days = np.array([decisions.day[decisions.period == one].min() for one in periods])

        firsts, unchanged = range(1, len(periods)), _fit_steady(grams, moments)
        fits = [fit(grams, moments, first) for first in firsts for fit in (_fit_break, _fit_stop)]
        evidence, means, covariances = map(np.array, zip(*fits, unchanged, strict=True))
        odds = np.repeat(np.diff(days) / _DAYS_BETWEEN_BREAKS / 2, 2)
        odds *= min(1, _MOST_ODDS / odds.sum())
        chances = special.softmax(evidence + np.log(np.append(odds, 1)))
        means[-1] = 0  # With no break, the fit to all periods stands.
        mean, spread = chances @ means, (chances * means.T) @ means
        spread += np.tensordot(chances, covariances - covariances[-1], 1)
        likeliest = chances[:-1].reshape(-1, 2).sum(axis=1).argmax()
        return cls(
            mean, spread - np.outer(mean, mean), float(1 - chances[-1]), int(days[1 + likeliest])
        )

    def apply(self, effect: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """Today's effect, and the variance that the doubt adds."""
        shapes = np.column_stack([effect, slope])
        return effect + shapes @ self.mean, (shapes @ self.covariance * shapes).sum(axis=1).clip(
            min=0
        )


# Each gives the log evidence, and the mean and covariance of the latest scale and shift.
Fit = tuple[float, Floats, Floats]


def _regress(gram: Floats, moment: Floats, prior_sd: tuple[float, ...]) -> Fit:
    covariance = linalg.inv(gram + np.diag(np.power(prior_sd, -2)))
    evidence = (moment @ covariance @ moment + np.linalg.slogdet(covariance)[1]) / 2
    return float(evidence - np.log(prior_sd).sum()), covariance @ moment, covariance


def _fit_steady(grams: Floats, moments: Floats) -> Fit:
    return _regress(grams.sum(axis=0), moments.sum(axis=0), _BEFORE_SD)


def _fit_break(grams: Floats, moments: Floats, first: int) -> Fit:
    after, latest = grams[first:].sum(axis=0), np.tile(np.eye(2), 2)
    evidence, mean, covariance = _regress(
        np.block([[grams.sum(axis=0), after], [after, after]]),
        np.r_[moments.sum(axis=0), moments[first:].sum(axis=0)],
        _BEFORE_SD + _BREAK_SD,
    )
    return evidence, latest @ mean, latest @ covariance @ latest.T


def _fit_stop(grams: Floats, moments: Floats, first: int) -> Fit:
    none = np.array([-1.0, 0.0])
    after = moments[first:].sum(axis=0) @ none - none @ grams[first:].sum(axis=0) @ none / 2
    return _fit_steady(grams[:first], moments[:first])[0] + after, none, np.zeros((2, 2))
