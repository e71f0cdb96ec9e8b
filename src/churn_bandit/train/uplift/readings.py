"""What each period says about one treatment's effect, against the fit to all periods.

A reading bears on three numbers: the multiples of that fit and of the slope by which the effect
differs, and the log-odds by which retention is foreseen wrongly for the kind of customer chosen.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.stats.arrays import Floats, Integers
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.uplift.basis import Rows
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions

# In log-odds: seasons are taken to differ at least this much.
_LEAST_SEASON_SD = 0.05


@dataclass(frozen=True)
class Readings:
    """By period, X'WX and X'Wy of the comparisons with controls, and one further observation.

    A round keeps few controls, so that comparison is slow to show a change. Whether its customers
    stayed more than was foreseen, by more than the holdout did, is far less noisy. It is not
    randomised, so only how it moves from round to round counts.
    """

    share_treated: float  # and so the share of a comparison's noise that comes from its controls
    days: Integers
    grams: Floats
    moments: Floats
    design: Floats
    excess: Floats
    variance: Floats

    @classmethod
    def of(
        cls, weighted: WeightedDecisions, outcome: PseudoOutcome, past: Rows, effect: Floats
    ) -> Self:
        decisions, rows = weighted.decisions, outcome.rows
        period, is_treated = decisions.period[rows], decisions.arm[rows] > 0
        effect, slope = effect[rows], past.slope[rows]
        shapes = np.column_stack([effect, slope, np.zeros(len(rows))])
        scaled, residual = shapes * outcome.precision[:, None], outcome.outcome - effect

        season, season_sd = (one[rows] for one in _seasons(decisions))
        foreseen = special.expit(special.logit(decisions.foreseen_retention[rows]) + season)
        excess = decisions.retained[rows] - foreseen - is_treated * effect
        design = np.column_stack([shapes[:, :2] * is_treated[:, None], slope])
        # Weighted by this, the excess is uncorrelated with the comparison.
        chance = weighted.chance[rows, past.arm] / weighted.chance[rows][:, [0, past.arm]].sum(1)

        def read(one: int) -> tuple[object, ...]:
            inside = period == one
            known = inside & ~np.isnan(foreseen)
            weight = chance[known] / chance[known].sum()
            of_season = (weight * slope[known]) @ season_sd[known]
            return (
                decisions.day[decisions.period == one].min(),
                scaled[inside].T @ shapes[inside],
                residual[inside] @ scaled[inside],
                weight @ design[known],
                weight @ excess[known],
                weight**2 @ slope[known] + of_season**2 if known.any() else 1.0,
            )

        periods = map(read, np.unique(period[is_treated]))
        return cls(is_treated.mean(), *map(np.array, zip(*periods, strict=True)))

    def since(self, day: int) -> Self:
        by_period = (getattr(self, one.name)[self.days >= day] for one in fields(self)[1:])
        return type(self)(self.share_treated, *by_period)

    def less(self, explained: Floats) -> Self:
        """Without what these three numbers, by period, account for."""
        return replace(
            self,
            moments=self.moments - np.einsum("pij,pj->pi", self.grams, explained),
            excess=self.excess - (self.design * explained).sum(axis=1),
        )

    def pooled(self, wobble: float) -> tuple[float, Floats, Floats]:
        """Both kinds together, if the error of foresight varies this much between rounds.

        First comes the log likelihood of the further observations with all three numbers at 0.
        """
        variance = self.variance + (wobble * self.design[:, 2]) ** 2
        scaled = self.design / variance[:, None]
        return (
            -float((self.excess**2 / variance + np.log(variance)).sum()) / 2,
            self.grams + scaled[:, :, None] * self.design[:, None, :],
            self.moments + scaled * self.excess[:, None],
        )


def _seasons(decisions: Decisions) -> tuple[Floats, Floats]:
    """Each row's season and its sd, shrunk to the mean as far as noise explains their spread."""
    season, noise = decisions.season, decisions.season_sd**2
    rounds = pd.DataFrame({"season": season, "noise": noise}).groupby(decisions.day).first()
    spread = np.fmax(rounds["season"].var() - rounds["noise"].mean(), 0) + _LEAST_SEASON_SD**2
    kept, usual = spread / (spread + noise), rounds["season"].mean()
    return usual + kept * (season - usual), np.sqrt(kept * noise)
