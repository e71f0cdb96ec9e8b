"""How a treatment's effect today differs from the fit to all periods, and since when."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from churn_bandit.stats.arrays import Floats, Integers


@dataclass(frozen=True)
class Change:
    """What today's effect adds to the fit to all periods: multiples of that and of the slope."""

    mean: Floats = field(default_factory=lambda: np.zeros(2))
    covariance: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    # The days on which a new effect may have begun, and the chance of each.
    days: Integers = field(default_factory=lambda: np.zeros(0, np.intp))
    chances: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def on(cls, day: int, mean: Floats, covariance: Floats) -> Self:
        return cls(mean, covariance, np.array([day]), np.ones(1))

    @classmethod
    def mix(cls, changes: Sequence[Change], weights: Floats) -> Self:
        """Whatever weight is left over goes to no change."""
        means = np.array([one.mean for one in changes]).reshape(-1, 2)
        squares = [one.covariance + np.outer(one.mean, one.mean) for one in changes]
        mean, square = weights @ means, np.tensordot(weights, np.reshape(squares, (-1, 2, 2)), 1)
        days = np.array([day for one in changes for day in one.days], np.intp)
        chances = [weight * one.chances for weight, one in zip(weights, changes, strict=True)]
        days, index = np.unique(days, return_inverse=True)
        chances_by_day = np.bincount(index, np.concatenate([[], *chances])).astype(float)
        return cls(mean, square - np.outer(mean, mean), days, chances_by_day)

    @property
    def chance(self) -> float:
        return float(self.chances.sum())

    @property
    def likeliest_day(self) -> int:
        return int(self.days[self.chances.argmax()])

    def relevance(self, day: Integers) -> Floats:
        """The chance that the effect is still what it was on each of these days."""
        later = np.append(self.chances[::-1].cumsum()[::-1], 0)
        return np.asarray(1 - later[np.searchsorted(self.days, day, "right")])

    def apply(self, effect: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """Today's effect, and the variance that the doubt adds."""
        shapes = np.column_stack([effect, slope])
        doubt = (shapes @ self.covariance * shapes).sum(axis=1).clip(min=0)
        return effect + shapes @ self.mean, doubt
