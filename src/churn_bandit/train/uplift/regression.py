"""Sufficient statistics of the transformed-outcome regression, for all treatments at once.

retained - expected = sum over treatments of (received - propensity) * effect + noise. With one
treatment this is the pseudo-outcome's weighted regression; with more, shared controls count once.
"""

import numpy as np
import pandas as pd
from scipy import linalg

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.basis import Rows, Term, evaluate
from churn_bandit.train.uplift.learners import Predictions
from churn_bandit.train.uplift.pseudo_outcome import (
    PseudoOutcome,
    WeightedDecisions,
    outcome_variance,
)
from churn_bandit.train.uplift.retention import eras_of

_BATCH = 8000
# How far an effect may stray in one era from its own average: in log-odds, and in multiples of the
# learners' pattern.
_DRIFT_SD = np.array([0.5, 1.0])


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
    """X'WX and X'Wy of each treatment's average effect over the eras in which it was on offer."""
    decisions, chance = weighted.decisions, weighted.chance
    root = np.sqrt(weighted.weight / outcome_variance(chance, learnt.retention))
    residual = root * (decisions.retained - (chance * learnt.retention).sum(axis=1))
    size, drifts, eras = sum(map(len, terms)), len(_DRIFT_SD) * len(terms), eras_of(decisions).T
    gram, moment = np.zeros((size + drifts * len(eras),) * 2), np.zeros(size + drifts * len(eras))
    for era, is_inside in enumerate(eras):
        weighed = np.flatnonzero(root * is_inside)
        places = np.r_[:size, size + drifts * era + np.arange(drifts)]
        for start in range(0, len(weighed), _BATCH):
            rows = weighed[start : start + _BATCH]
            treatment_residual = (decisions.received[rows] - chance[rows]) * root[rows, None]
            design = _design(terms, decisions.matrix[rows], learnt[rows], treatment_residual)
            gram[np.ix_(places, places)] += design @ design.T
            moment[places] += design @ residual[rows]
    return _without_drift(gram, moment, size, len(eras))


def _design(
    terms: list[list[Term]], features: Floats, learnt: Predictions, treatment_residual: Floats
) -> Floats:
    """Columns by rows: each treatment's terms, then the shapes in which each may drift."""
    blocks, drifts = [], []
    for arm, own in enumerate(terms, start=1):
        rows, residual = Rows(features, learnt, arm), treatment_residual[:, arm].copy()
        blocks.append(evaluate(own, rows).T * residual)
        drifts.append(_DRIFT_SD[:, None] * [rows.slope, learnt.effect[:, arm - 1]] * residual)
    return np.vstack(blocks + drifts)


def _without_drift(gram: Floats, moment: Floats, size: int, eras: int) -> tuple[Floats, Floats]:
    """Integrates out each era's departure from the average.

    An offer that came late would otherwise be set against what the others used to do.
    """
    information = gram.diagonal()[size:].reshape(eras, -1)
    shares = (information / information.sum(axis=0).clip(min=1e-12)).ravel()
    centred = np.eye(len(shares)) - np.tile(np.eye(information.shape[1]), (eras, eras)) * shares
    across = gram[:size, size:] @ centred
    precision = centred.T @ gram[size:, size:] @ centred + np.eye(len(shares))
    absorbed = linalg.solve(precision, across.T, assume_a="pos")
    drifted = moment[size:] @ centred
    return gram[:size, :size] - across @ absorbed, moment[:size] - drifted @ absorbed
