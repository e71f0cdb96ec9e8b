"""Sufficient statistics of the transformed-outcome regression, for all treatments at once.

retained - expected = sum over treatments of (received - propensity) * effect + noise. With one
treatment this is the pseudo-outcome's weighted regression; with more, shared controls count once.
"""

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.basis import Rows, Term, evaluate
from churn_bandit.train.uplift.learners import Predictions
from churn_bandit.train.uplift.pseudo_outcome import (
    PseudoOutcome,
    WeightedDecisions,
    outcome_variance,
)

_BATCH = 8000


def design_effect(weighted: WeightedDecisions, retention: Floats) -> float:
    """By how much recurring customers and uneven weights inflate the variance of a mean effect."""
    actual = nominal = 1e-12
    for arm in range(1, weighted.decisions.arms):
        pseudo_outcome = PseudoOutcome.of(weighted, retention, arm)
        if len(pseudo_outcome.rows):
            average = np.average(pseudo_outcome.outcome, weights=pseudo_outcome.precision)
            score = pd.Series(pseudo_outcome.precision * (pseudo_outcome.outcome - average))
            actual += (
                score.groupby(weighted.decisions.customer[pseudo_outcome.rows]).sum() ** 2
            ).sum()
            nominal += (score**2 / weighted.weight[pseudo_outcome.rows]).sum()
    return max(1.0, actual / nominal)


def sufficient_statistics(
    weighted: WeightedDecisions, learnt: Predictions, terms: list[list[Term]]
) -> tuple[Floats, Floats]:
    """X'WX and X'Wy."""
    decisions, chance = weighted.decisions, weighted.chance
    root = np.sqrt(weighted.weight / outcome_variance(chance, learnt.retention))
    residual = root * (decisions.retained - (chance * learnt.retention).sum(axis=1))
    size = sum(map(len, terms))
    gram, moment = np.zeros((size, size)), np.zeros(size)
    weighed = np.flatnonzero(root)
    for start in range(0, len(weighed), _BATCH):
        rows = weighed[start : start + _BATCH]
        treatment_residual = (decisions.received[rows] - chance[rows]) * root[rows, None]
        features, part = decisions.matrix[rows], learnt[rows]
        design = np.empty((size, len(rows)))
        blocks = np.split(design, np.cumsum(list(map(len, terms)))[:-1])
        for arm, (own, block) in enumerate(zip(terms, blocks, strict=True), start=1):
            np.multiply(
                evaluate(own, Rows(features, part, arm)).T, treatment_residual[:, arm].copy(), block
            )
        gram += design @ design.T
        moment += design @ residual[rows]
    return gram, moment
