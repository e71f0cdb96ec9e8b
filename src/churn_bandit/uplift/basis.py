"""The shapes that an effect may take, and how much of each is believed beforehand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from churn_bandit.uplift.learners import Predictions
from churn_bandit.uplift.sampler import Prior


@dataclass(frozen=True)
class Basis:
    features: list[str]
    treatments: int

    @property
    def names(self) -> list[str]:
        return ["constant", "log_odds", "churn_share", "s_learner", *self.features]

    def terms(self, matrix: NDArray[np.float64], learnt: Predictions) -> NDArray[np.float64]:
        """Row, treatment, term."""
        midway = (learnt.retention[:, 1:] + learnt.retention[:, :1]) / 2
        slope = midway * (1 - midway)
        levels = np.stack([np.ones_like(slope), slope, 1 - midway], axis=2)
        return np.concatenate([levels, learnt.effects, slope[:, :, None] * matrix[:, None]], axis=2)

    def prior(self) -> Prior:
        count = len(self.features)
        scale = np.r_[0.03, 0.3, 0.1, 0.5, np.full(count, 0.03)]
        loadings = np.zeros((len(scale), count + 1))
        loadings[4:] = np.column_stack([1.2 * np.eye(count), np.ones(count)])
        return Prior(np.tile(scale, self.treatments), np.tile(loadings, (self.treatments, 1)))
