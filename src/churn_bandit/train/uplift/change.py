"""Weighs the chance that a treatment's effect changed at some point, and what it is since.

"No break" and a break before each period are averaged by their marginal likelihood. A break either
ends the effect, or rescales it and shifts it in log-odds.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import linalg, special

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.readings import Readings

_DAYS_BETWEEN_BREAKS = 1000
_MOST_ODDS = 0.4
# Prior standard deviations of the three numbers in `Readings`, and of a break in the first two.
_BEFORE_SD, _BREAK_SD = (1.0, 1.0, 0.3), (1.0, 0.2)
# In log-odds, how far the error of foresight may vary between rounds. The data choose among these.
_WOBBLES = (0.05, 0.1, 0.2, 0.4)


@dataclass(frozen=True)
class Change:
    """What today's effect adds to the fit to all periods: multiples of that and of the slope."""

    mean: Floats = field(default_factory=lambda: np.zeros(2))
    covariance: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    chance: float = 0.0
    likeliest_day: int = 0

    @classmethod
    def fit(cls, readings: Readings) -> Self:
        odds = np.repeat(np.diff(readings.days) / _DAYS_BETWEEN_BREAKS / 2, 2)
        odds *= min(1, _MOST_ODDS / odds.sum())
        fits = [_fit_each(*readings.pooled(wobble)) for wobble in _WOBBLES]
        evidence, means, covariances = map(np.array, zip(*fits, strict=True))
        chances = special.softmax(evidence + np.log(np.append(odds, 1)))
        means[:, -1] = 0  # With no break, the fit to all periods stands.
        mean = np.tensordot(chances, means, 2)
        squares = covariances - covariances[:, -1:] + means[..., None] * means[..., None, :]
        breaks = chances[:, :-1].sum(axis=0).reshape(-1, 2).sum(axis=1)
        return cls(
            mean,
            np.tensordot(chances, squares, 2) - np.outer(mean, mean),
            float(breaks.sum()),
            int(readings.days[1 + breaks.argmax()]),
        )

    def apply(self, effect: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """Today's effect, and the variance that the doubt adds."""
        shapes = np.column_stack([effect, slope])
        return effect + shapes @ self.mean, (shapes @ self.covariance * shapes).sum(axis=1).clip(
            min=0
        )


def _fit_each(log_likelihood: float, grams: Floats, moments: Floats) -> tuple[Floats, ...]:
    """A break and a stop before each period but the first, and lastly no change."""
    size = len(_BEFORE_SD + _BREAK_SD)
    same, nothing = np.eye(3, size), np.zeros(3)
    altered, stopped = same + np.eye(3, size, 3), same * [[0], [0], [1]]
    kinds = [(altered, nothing), (stopped, np.array([-1.0, 0, 0]))]
    fits = [_fit(grams, moments, first, *kind) for first in range(1, len(grams)) for kind in kinds]
    evidence, means, covariances = map(
        np.array, zip(*fits, _fit(grams, moments, 0, same, nothing), strict=True)
    )
    return log_likelihood + evidence, means, covariances


def _fit(
    grams: Floats, moments: Floats, first: int, since: Floats, offset: Floats
) -> tuple[float, Floats, Floats]:
    """The log evidence, and the mean and covariance of the latest scale and shift.

    From period `first` on, the three numbers are `since @ unknowns + offset`.
    """
    prior_sd, before = np.array(_BEFORE_SD + _BREAK_SD), np.eye(*since.shape)
    gram, moment = grams[first:].sum(axis=0), moments[first:].sum(axis=0)
    whole_gram = before.T @ grams[:first].sum(axis=0) @ before + since.T @ gram @ since
    whole_moment = moments[:first].sum(axis=0) @ before + (moment - gram @ offset) @ since
    covariance = linalg.inv(whole_gram + np.diag(prior_sd**-2))
    mean = covariance @ whole_moment
    fit = whole_moment @ mean + (2 * moment - gram @ offset) @ offset
    evidence = (fit + np.linalg.slogdet(covariance)[1]) / 2
    return float(evidence), (since @ mean + offset)[:2], (since @ covariance @ since.T)[:2, :2]
