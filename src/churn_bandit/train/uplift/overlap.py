"""Where a kind of customer never, or always, got a treatment, the data cannot show its effect."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.crossfit import fit_boosting
from churn_bandit.stats.encoding import never_empty
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

# "Never" is a chance this far below the arm's overall share.
_NEVER = 0.03
# Shares of look-alikes who were comparable.
_NONE_TO_ENOUGH, _NEARLY_ALL = [0.1, 0.4], 0.995
_MIN_ARM_ROWS = 10
_MAX_FIT_ROWS = 50_000


@dataclass(frozen=True)
class Overlap:
    """Per treatment: a model of being comparable with control, or one answer for everyone."""

    models: list[Any]

    @classmethod
    def fit(cls, weighted: WeightedDecisions, seed: int) -> Self:
        decisions = weighted.decisions
        is_possible = weighted.chance > _NEVER * decisions.received.mean(axis=0)
        counts = weighted.decisions_by_arm

        def fit_arm(arm: int) -> Any:
            if min(counts[0], counts[arm]) < _MIN_ARM_ROWS:
                return 0.0
            periods = np.unique(decisions.period[(decisions.arm == arm) & (weighted.weight > 0)])
            rows = np.flatnonzero(np.isin(decisions.period, periods))
            rows = rows[:: 1 + len(rows) // _MAX_FIT_ROWS]
            is_comparable = 1.0 * (is_possible[rows, 0] & is_possible[rows, arm])
            if np.ptp(is_comparable) == 0 or is_comparable.mean() > _NEARLY_ALL:
                return float(is_comparable.max())
            matrix, customers = never_empty(decisions.matrix[rows]), decisions.customer[rows]
            return fit_boosting(
                matrix, is_comparable, customers, seed, learning_rate=0.3, max_iter=30
            )

        return cls(in_parallel(fit_arm, range(1, decisions.arms)))

    def missing(self, matrix: Floats, arm: int) -> Floats:
        """From 0, where enough customers like these were comparable, to 1, where none were."""
        model = self.models[arm - 1]
        comparable = (
            np.full(len(matrix), model)
            if isinstance(model, float)
            else model.predict(never_empty(matrix))
        )
        return np.interp(comparable, _NONE_TO_ENOUGH, [1, 0])
