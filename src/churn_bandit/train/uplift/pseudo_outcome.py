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
import pandas as pd

from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.train.decisions import UNDATED, Decisions
from churn_bandit.train.propensity import Propensities, chance_of_inclusion

HALF_LIFE_DAYS = 548
# Part of each row's variance is the mean, so that a few overconfident rows cannot decide the fit.
_POOLED_SHARE = 0.15


@dataclass(frozen=True)
class WeightedDecisions:
    """Past decisions, with the propensities and weights under which they are analysed."""

    decisions: Decisions
    chance: Floats  # row, arm
    # Turns weighting by 1 / `chance` into weighting by churn_propensity_weights. The two differ
    # where a propensity is clipped, or is logged and depends on things that no feature shows.
    correction: Floats
    # How much a row counts: less with age, and less when customers recur.
    discount: Floats
    lower: Floats  # by arm: the least chance that allows a comparison

    @classmethod
    def of(
        cls,
        decisions: Decisions,
        propensities: Propensities,
        weights: Floats | None = None,
    ) -> WeightedDecisions:
        chance, is_logged = propensities.by_arm, propensities.is_logged
        own = chance[np.arange(len(decisions)), decisions.arm]
        weights = propensities.weights(decisions) if weights is None else weights
        age = decisions.day.max() - decisions.day
        correction = weights * np.where(decisions.is_issued, chance_of_inclusion(decisions), own)
        # Probabilities that users log may speak of a smaller audience than the controls do.
        is_given = is_logged & ~decisions.is_issued
        given = pd.Series(correction[is_given]).groupby(decisions.arm[is_given])
        correction[is_given] /= given.transform("mean").to_numpy().clip(min=1e-12)
        weighted = cls(
            decisions,
            chance,
            correction,
            discount=np.where(decisions.day == UNDATED, 1.0, 0.5 ** (age / HALF_LIFE_DAYS)),
            lower=propensities.lower,
        )
        if propensities.method == "clip":
            return weighted
        is_inside = (chance >= propensities.lower) & (chance <= propensities.upper)
        return weighted.restricted_to(is_inside | is_logged[:, None])

    @cached_property
    def weight(self) -> Floats:
        return self.correction * self.discount

    @property
    def decisions_by_arm(self) -> Integers:
        """Those that count."""
        return np.bincount(self.decisions.arm[self.weight > 0], minlength=self.decisions.arms)

    def among(self, is_kept: Mask) -> WeightedDecisions:
        """Give the other rows no weight, so that they can grade a fit."""
        return replace(self, correction=self.correction * is_kept)

    def restricted_to(self, is_kept: Mask) -> WeightedDecisions:
        """Leave out some arms for some rows. The chances of the others are then conditional."""
        chance = self.chance * is_kept
        return replace(
            self,
            chance=chance / chance.sum(axis=1, keepdims=True).clip(min=1e-12),
            correction=self.correction * is_kept[np.arange(len(chance)), self.decisions.arm],
        )


def outcome_variance(chance: Floats, retention: Floats) -> Floats:
    """Averaged over arms, so that a weight never depends on the arm received."""
    variance = (chance * retention * (1 - retention)).sum(axis=1)
    return (1 - _POOLED_SHARE) * variance + _POOLED_SHARE * max(float(variance.mean()), 1e-3)


@dataclass(frozen=True)
class PseudoOutcome:
    rows: Integers
    outcome: Floats
    precision: Floats

    @classmethod
    def of(cls, weighted: WeightedDecisions, retention: Floats, arm: int) -> Self:
        pair = [0, arm]
        total = weighted.chance[:, pair].sum(axis=1)
        is_open = (weighted.chance[:, 0] > 0) & (total > weighted.chance[:, 0])
        rows = np.flatnonzero(
            np.isin(weighted.decisions.arm, pair) & is_open & (weighted.weight > 0)
        )
        chance = weighted.chance[rows][:, pair] / total[rows, None]
        retention = retention[rows][:, pair]
        treatment_residual = chance[:, 0] - (weighted.decisions.arm[rows] == 0)
        treatment_residual = np.where(np.abs(treatment_residual) < 1e-6, 1e-6, treatment_residual)
        residual = weighted.decisions.retained[rows] - (chance * retention).sum(axis=1)
        variance = outcome_variance(chance, retention) if len(rows) else 1.0
        return cls(
            rows,
            residual / treatment_residual,
            weighted.weight[rows] * treatment_residual**2 / variance,
        )
