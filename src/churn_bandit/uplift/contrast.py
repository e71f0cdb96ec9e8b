"""One treatment against control, as a weighted transformed outcome.

The textbook outcome is +2 for a treated customer who stayed and -2 for an untreated one. Taking
expected retention away first, and the propensity from the treatment, gives
(retained - expected) / (treated - propensity): the same meaning, with far less noise. Its weight is
its precision, which falls to zero where there is no overlap (Nie and Wager, 2021).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from churn_bandit.decisions import UNDATED, Decisions
from churn_bandit.propensity import Propensities

HALF_LIFE_DAYS = 548


@dataclass(frozen=True)
class Evidence:
    """Past decisions, with the propensities and weights under which they are analysed."""

    decisions: Decisions
    chance: NDArray[np.float64]  # row, arm
    # A logged probability may depend on things that no feature shows. This ratio turns the logged
    # policy into `chance`, which is known for every arm. It is 0 for a row that is left out.
    correction: NDArray[np.float64]
    # How much a row counts: less with age, and less when customers recur.
    credit: NDArray[np.float64]

    @classmethod
    def of(cls, decisions: Decisions, propensities: Propensities) -> "Evidence":
        chance, is_logged = propensities.by_arm, propensities.is_logged
        own = chance[np.arange(len(decisions)), decisions.arm]
        age = decisions.day.max() - decisions.day
        evidence = cls(
            decisions,
            chance,
            correction=np.where(is_logged, own / propensities.received, 1.0),
            credit=np.where(decisions.day == UNDATED, 1.0, 0.5 ** (age / HALF_LIFE_DAYS)),
        )
        if propensities.method == "clip":
            return evidence
        is_inside = (chance >= propensities.lower) & (chance <= propensities.upper)
        return evidence.restricted_to(is_inside | is_logged[:, None])

    @cached_property
    def weight(self) -> NDArray[np.float64]:
        return self.correction * self.credit

    def restricted_to(self, is_kept: NDArray[np.bool_]) -> "Evidence":
        """Leave out some arms for some rows. The chances of the others are then conditional."""
        chance = self.chance * is_kept
        return replace(
            self,
            chance=chance / chance.sum(axis=1, keepdims=True).clip(min=1e-12),
            correction=self.correction * is_kept[np.arange(len(chance)), self.decisions.arm],
        )


def outcome_variance(
    chance: NDArray[np.float64], retention: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Averaged over arms, so that a weight never depends on the arm received."""
    variance = (chance * retention * (1 - retention)).sum(axis=1)
    # The floor keeps a few overconfident predictions from deciding the fit.
    return 0.85 * variance + 0.15 * max(float(variance.mean()), 1e-3)


@dataclass(frozen=True)
class Contrast:
    rows: NDArray[np.intp]
    outcome: NDArray[np.float64]
    precision: NDArray[np.float64]

    @classmethod
    def of(cls, evidence: Evidence, retention: NDArray[np.float64], arm: int) -> Self:
        pair = [0, arm]
        total = evidence.chance[:, pair].sum(axis=1)
        is_open = (evidence.chance[:, 0] > 0) & (total > evidence.chance[:, 0])
        rows = np.flatnonzero(
            np.isin(evidence.decisions.arm, pair) & is_open & (evidence.weight > 0)
        )
        chance = evidence.chance[rows][:, pair] / total[rows, None]
        retention = retention[rows][:, pair]
        surprise = chance[:, 0] - (evidence.decisions.arm[rows] == 0)
        surprise = np.where(np.abs(surprise) < 1e-6, 1e-6, surprise)
        residual = evidence.decisions.retained[rows] - (chance * retention).sum(axis=1)
        variance = outcome_variance(chance, retention) if len(rows) else 1.0
        return cls(rows, residual / surprise, evidence.weight[rows] * surprise**2 / variance)
