"""Predictions for past decisions from fits that never saw them, beside what then happened."""

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.crossfit import assign_folds
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.uplift.basis import Rows
from churn_bandit.train.uplift.change import Change
from churn_bandit.train.uplift.layer import Posterior, Regression
from churn_bandit.train.uplift.model import UpliftFit
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from churn_bandit.train.uplift.segments import measures_segments

MIN_ARM_ROWS = 20
_LEAST_SAMPLING_RATE = 0.02


def hold_out(fit: UpliftFit, weighted: WeightedDecisions) -> pd.DataFrame:
    """One row per decision and treatment, indexed by decision: the columns of `churn_held_out`."""
    decisions, seed = weighted.decisions, fit.learners.seed
    learnt, folds = fit.learners.out_of_fold(decisions), assign_folds(decisions.customer, seed)

    def predict(fold: int) -> pd.DataFrame:
        rows = folds == fold

        def summarise(arm: int, posterior: Posterior) -> pd.DataFrame:
            own, change = Rows(decisions.matrix[rows], learnt[rows], arm), fit.changes[arm - 1]
            summary = fit.summarise(own, posterior, Change()).set_axis(np.flatnonzero(rows))
            return summary.assign(
                uplift_today=change.apply(summary["uplift_mean"].to_numpy(), own.slope)[0],
                relevance=change.relevance(decisions.day[rows]),
                fold=fold,
            )

        posteriors = Regression(weighted.among(~rows), learnt).sample_briefly(seed)
        return pd.concat(summarise(*one) for one in enumerate(posteriors, start=1))

    predicted = pd.concat(in_parallel(predict, np.unique(folds)))
    measured = measure(weighted, learnt.retention).assign(
        measures_segment=np.tile(measures_segments(decisions.customer, seed), len(fit.treatments))
    )
    held_out = measured.rename_axis("row").merge(
        predicted.rename_axis("row"), on=["row", "treatment"]
    )
    # Where history holds no fair comparison, the prediction stands in.
    treated = held_out["retention_if_untreated"] + held_out["uplift_today"]
    return held_out.assign(
        observed_uplift=held_out["observed_uplift"].where(
            held_out["is_measured"], held_out["uplift_today"]
        ),
        observed_retention=held_out["observed_retention"].where(held_out["is_measured"], treated),
    )


def measure(weighted: WeightedDecisions, expected: Floats) -> pd.DataFrame:
    """Doubly robust scores (Robins, Rotnitzky and Zhao, 1994): noisy, but unbiased."""
    decisions, chance = weighted.decisions, weighted.chance
    is_known = chance >= weighted.lower
    is_known &= (is_known * decisions.received).sum(axis=0) >= MIN_ARM_ROWS
    inverse = decisions.received * weighted.correction[:, None] / chance.clip(min=1e-12)
    retention = expected + is_known * inverse * (decisions.retained[:, None] - expected)
    least_rate = _LEAST_SAMPLING_RATE * decisions.arm_sampling_rate
    unsampled = chance / np.maximum(decisions.sampling_rate, least_rate)
    population_weight = unsampled.sum(axis=1).clip(min=1e-12)
    return pd.concat(
        pd.DataFrame(
            {
                "treatment": treatment,
                "is_treated": decisions.arm == arm,
                "is_control": decisions.arm == 0,
                "retained": decisions.retained,
                "is_measured": is_known[:, arm] & is_known[:, 0],
                "observed_uplift": retention[:, arm] - retention[:, 0],
                "observed_retention": retention[:, arm],
                "decision_weight": chance @ (1 / decisions.arm_sampling_rate),
                "population_weight": population_weight,
                "past_chance": unsampled[:, arm] / population_weight,
            }
        )
        for arm, treatment in enumerate(decisions.treatments, start=1)
    )
