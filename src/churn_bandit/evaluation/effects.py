"""Each treatment's average effect, doubly robust (Robins, Rotnitzky and Zhao, 1994)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.intervals import Clusters
from churn_bandit.uplift.contrast import Evidence

MIN_ARM_ROWS = 20


@dataclass(frozen=True)
class Scores:
    """Per row and arm, a noisy but unbiased estimate of staying, and whether it can be had."""

    retention: NDArray[np.float64]
    is_known: NDArray[np.bool_]

    @classmethod
    def of(
        cls, evidence: Evidence, expected: NDArray[np.float64], lower: NDArray[np.float64]
    ) -> Self:
        decisions = evidence.decisions
        inverse = (
            decisions.received * evidence.correction[:, None] / evidence.chance.clip(min=1e-12)
        )
        is_known = evidence.chance >= lower
        is_known &= (is_known * decisions.received).sum(axis=0) >= MIN_ARM_ROWS
        return cls(
            expected + is_known * inverse * (decisions.retained[:, None] - expected), is_known
        )

    def uplift(self, arm: int) -> NDArray[np.float64]:
        return self.retention[:, arm] - self.retention[:, 0]

    def is_comparable(self, arm: int) -> NDArray[np.bool_]:
        return self.is_known[:, arm] & self.is_known[:, 0]


def average_effects(evidence: Evidence, scores: Scores) -> pd.DataFrame:
    """Over the decisions in which both the treatment and control had a real chance."""
    decisions, clusters = evidence.decisions, Clusters(evidence.decisions.customer)
    rates = (
        pd.Series(decisions.retained).groupby(decisions.arm).mean().reindex(range(decisions.arms))
    )
    stands_for = evidence.chance @ (1 / decisions.arm_sampling_rate)
    rows = []
    for arm, treatment in enumerate(decisions.treatments, start=1):
        is_comparable = scores.is_comparable(arm)
        treated, controls = decisions.received[is_comparable][:, [arm, 0]].sum(axis=0)
        row = {
            "treatment": treatment,
            "naive_difference": rates[arm] - rates[0],
            "treated_decisions": treated,
            "control_decisions": controls,
            "overlap_share": is_comparable.mean(),
            "note": "too few comparable customers to tell",
        }
        if min(treated, controls) >= MIN_ARM_ROWS:
            effect, lower, upper = clusters.mean(scores.uplift(arm), stands_for * is_comparable)
            verdict = "helps" if lower > 0 else "harms" if upper < 0 else "inconclusive"
            row |= {"effect": effect, "effect_lower": lower, "effect_upper": upper, "note": verdict}
        rows.append(row)
    return pd.DataFrame(rows)
