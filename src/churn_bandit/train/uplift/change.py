"""Notices that a treatment has stopped, or started, working."""

import numpy as np
from scipy import linalg, stats

from churn_bandit.stats.arrays import Floats, Mask
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions

_FALSE_ALARM_RATE = 0.005
_MIN_ROWS = 50
# Of a multiple of the effect, and of a shift in log-odds.
_PRIOR_SD = 3


def first_day_after_change(
    weighted: WeightedDecisions,
    pseudo_outcome: PseudoOutcome,
    effect: Floats,
    slope: Floats,
) -> int | None:
    """Tests each boundary between periods for a break in the size or level of the fitted effect."""
    decisions, rows = weighted.decisions, pseudo_outcome.rows
    period, is_treated = decisions.period[rows], decisions.arm[rows] > 0
    shapes = np.column_stack([effect[rows], slope[rows]])
    scaled = shapes * pseudo_outcome.precision[:, None]

    def fit(side: Mask) -> tuple[Floats, Floats]:
        covariance = linalg.inv(scaled[side].T @ shapes[side] + np.eye(2) / _PRIOR_SD**2)
        return covariance @ scaled[side].T @ (pseudo_outcome.outcome - shapes[:, 0])[
            side
        ], covariance

    scores = {}
    for boundary in np.unique(period)[1:]:
        sides = [period < boundary, period >= boundary]
        if (
            min((side & arm).sum() for side in sides for arm in (is_treated, ~is_treated))
            >= _MIN_ROWS
        ):
            (before, before_covariance), (after, after_covariance) = map(fit, sides)
            gap = after - before
            day = int(decisions.day[decisions.period == boundary].min())
            scores[day] = gap @ np.linalg.solve(before_covariance + after_covariance, gap)
    if not scores or max(scores.values()) < stats.chi2.isf(_FALSE_ALARM_RATE / len(scores), 2):
        return None
    return max(scores, key=lambda day: scores[day])
