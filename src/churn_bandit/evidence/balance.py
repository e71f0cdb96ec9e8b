"""Whether the propensities do their job: calibration, balance and the price paid in precision."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from churn_bandit.stats.calibration import calibration_error, calibration_table
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import Propensities


def propensity_diagnostics(
    decisions: Decisions, propensities: Propensities, control: str
) -> pd.DataFrame:
    rows = _measurements(decisions, propensities, control)
    return pd.DataFrame(rows, columns=["treatment", "metric", "subject", "value"]).assign(
        stage="propensity"
    )


def _measurements(
    decisions: Decisions, propensities: Propensities, control: str
) -> Iterator[tuple[str, str, Any, float]]:
    weights = propensities.inverse(decisions.arm)
    is_bounded = propensities.is_out_of_bounds(decisions.arm)
    bounded_metric = {"clip": "share_clipped", "trim": "share_trimmed"}[propensities.method]
    for arm, name in enumerate([control, *decisions.treatments]):
        is_own, chance = decisions.arm == arm, propensities.by_arm[:, arm]
        own = weights[is_own]
        yield name, "decisions", None, len(own)
        yield name, "effective_sample_size", None, own.sum() ** 2 / max(own @ own, 1e-12)
        yield name, "share_estimated", None, 1 - propensities.is_logged[is_own].mean()
        yield name, bounded_metric, None, is_bounded[is_own].mean()
        yield name, "calibration_error", None, calibration_error(is_own, chance)
        for decile in calibration_table(is_own, chance).itertuples():
            yield name, "calibration_predicted", f"decile {decile.decile:02d}", decile.predicted
            yield name, "calibration_observed", f"decile {decile.decile:02d}", decile.observed
        if arm == 0:
            continue
        # Controls from periods in which this treatment was not on offer are no comparison.
        is_control = (decisions.arm == 0) & (chance > 0)
        groups = [decisions.matrix[is_own], decisions.matrix[is_control]]
        if min(own.sum(), weights[is_control].sum()) > 0:
            spread = decisions.matrix.std(axis=0).clip(min=1e-12)
            weighted = np.average(groups[0], 0, own) - np.average(groups[1], 0, weights[is_control])
            gaps = {
                "balance_before": groups[0].mean(axis=0) - groups[1].mean(axis=0),
                "balance_after": weighted,
            }
            for metric, gap in gaps.items():
                for feature, value in zip(decisions.encoder.names, gap / spread, strict=True):
                    yield name, metric, feature, value
