"""Sufficient statistics of the transformed-outcome regression, for all treatments at once.

retained - expected = sum over treatments of (received - propensity) * effect + noise. With one
treatment this is the weighted regression of `contrast`; with more, shared controls count once.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.uplift.basis import Rows, Term, evaluate
from churn_bandit.uplift.contrast import Contrast, Evidence, outcome_variance
from churn_bandit.uplift.learners import Predictions

_BATCH = 20_000


def design_effect(evidence: Evidence, retention: NDArray[np.float64]) -> float:
    """By how much recurring customers and uneven weights inflate the variance of a mean effect."""
    actual = nominal = 1e-12
    for arm in range(1, evidence.decisions.arms):
        contrast = Contrast.of(evidence, retention, arm)
        if len(contrast.rows):
            average = np.average(contrast.outcome, weights=contrast.precision)
            pull = pd.Series(contrast.precision * (contrast.outcome - average))
            actual += (pull.groupby(evidence.decisions.customer[contrast.rows]).sum() ** 2).sum()
            nominal += (pull**2 / evidence.weight[contrast.rows]).sum()
    return max(1.0, actual / nominal)


@dataclass(frozen=True)
class Statistics:
    gram: NDArray[np.float64]
    moment: NDArray[np.float64]

    @classmethod
    def of(cls, evidence: Evidence, learnt: Predictions, terms: list[list[Term]]) -> Self:
        decisions, chance = evidence.decisions, evidence.chance
        root = np.sqrt(evidence.weight / outcome_variance(chance, learnt.retention))
        residual = root * (decisions.retained - (chance * learnt.retention).sum(axis=1))
        size = sum(map(len, terms))
        gram, moment = np.zeros((size, size)), np.zeros(size)
        for start in range(0, len(decisions), _BATCH):
            rows = slice(start, start + _BATCH)
            surprise = (decisions.received[rows] - chance[rows]) * root[rows, None]
            part = learnt[rows]
            design = np.hstack(
                [
                    surprise[:, [arm]] * evaluate(own, Rows(decisions.matrix[rows], part, arm))
                    for arm, own in enumerate(terms, start=1)
                ]
            )
            gram += design.T @ design
            moment += design.T @ residual[rows]
        return cls(gram, moment)
