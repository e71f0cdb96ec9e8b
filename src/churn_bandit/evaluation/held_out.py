"""Predictions for past decisions from fits that never saw them, beside what then happened."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.crossfit import assign_folds
from churn_bandit.evaluation.effects import Scores
from churn_bandit.uplift import UpliftModel
from churn_bandit.uplift.basis import Rows
from churn_bandit.uplift.layer import refit_on

_LEAST_SAMPLING_RATE = 0.02


@dataclass(frozen=True)
class HeldOut:
    """Each array is past decisions by treatments."""

    uplift_mean: NDArray[np.float64]
    uplift_sd: NDArray[np.float64]
    retention_if_untreated: NDArray[np.float64]
    # Doubly robust scores where `is_measured`; elsewhere the prediction stands in.
    observed_uplift: NDArray[np.float64]
    observed_retention: NDArray[np.float64]
    is_measured: NDArray[np.bool_]
    # How many customers a row stands for, given the sampling, and their chance then.
    population_weight: NDArray[np.float64]
    past_chance: NDArray[np.float64]

    @classmethod
    def of(cls, model: UpliftModel, scores: Scores, seed: int) -> Self:
        decisions, learnt, chance = model.decisions, model.out_of_fold, model.layer.evidence.chance
        folds = assign_folds(decisions.customer, seed)
        mean, sd = np.empty((2, len(decisions), len(decisions.treatments)))
        for fold in np.unique(folds):
            rows = folds == fold
            for index, posterior in enumerate(refit_on(model.layer, learnt, ~rows)):
                summary = model.summarise(
                    Rows(decisions.matrix[rows], learnt[rows], index + 1), posterior
                )
                mean[rows, index], sd[rows, index] = summary["uplift_mean"], summary["uplift_sd"]

        untreated = np.broadcast_to(learnt.retention[:, :1], mean.shape)
        is_measured = scores.is_known[:, 1:] & scores.is_known[:, :1]
        least_rate = _LEAST_SAMPLING_RATE * decisions.arm_sampling_rate
        unsampled = chance / np.maximum(decisions.sampling_rate, least_rate)
        weight = np.broadcast_to(unsampled.sum(axis=1, keepdims=True).clip(min=1e-12), mean.shape)
        return cls(
            uplift_mean=mean,
            uplift_sd=sd,
            retention_if_untreated=untreated,
            observed_uplift=np.where(
                is_measured, scores.retention[:, 1:] - scores.retention[:, :1], mean
            ),
            observed_retention=np.where(is_measured, scores.retention[:, 1:], untreated + mean),
            is_measured=is_measured,
            population_weight=weight,
            past_chance=unsampled[:, 1:] / weight,
        )

    def to_frame(self, index: int) -> pd.DataFrame:
        """One treatment's columns."""
        return pd.DataFrame({one.name: getattr(self, one.name)[:, index] for one in fields(self)})

    @classmethod
    def from_frames(cls, frames: list[pd.DataFrame]) -> Self:
        arrays = {
            one.name: np.column_stack([frame[one.name] for frame in frames]) for one in fields(cls)
        }
        return cls(**arrays | {"is_measured": arrays["is_measured"].astype(bool)})
