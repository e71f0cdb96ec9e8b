"""The Bayesian uplift model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.decisions import Decisions
from churn_bandit.encoding import Encoder
from churn_bandit.propensity import Propensities
from churn_bandit.uplift.basis import Basis
from churn_bandit.uplift.learners import Learners, fit_learners
from churn_bandit.uplift.sampler import Draws, compress, sample

Z90 = float(special.ndtri(0.95))


@dataclass(frozen=True)
class UpliftModel:
    treatments: list[str]
    encoder: Encoder
    learners: Learners
    basis: Basis
    draws: Draws

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """One row per treatment and customer, indexed like `features`."""
        matrix = self.encoder.transform(features)
        learnt = self.learners.predict(matrix)
        terms = self.basis.terms(matrix, learnt)
        draws = self.draws.coefficients.reshape(-1, *terms.shape[1:])
        untreated = learnt.retention[:, 0]
        frames = []
        for index, treatment in enumerate(self.treatments):
            basis = terms[:, index]
            mean = basis @ draws[:, index].mean(axis=0)
            sd = np.sqrt((basis @ np.cov(draws[:, index].T) * basis).sum(axis=1))
            columns = {
                "treatment": treatment,
                "uplift_mean": mean.clip(-untreated, 1 - untreated),
                "uplift_sd": sd,
                "uplift_lower": (mean - Z90 * sd).clip(-untreated, 1 - untreated),
                "uplift_upper": (mean + Z90 * sd).clip(-untreated, 1 - untreated),
                "probability_positive": special.ndtr(mean / sd),
                "retention_if_untreated": untreated,
            }
            frames.append(pd.DataFrame(columns, index=features.index))
        return pd.concat(frames)

    def coefficients(self) -> pd.DataFrame:
        draws = self.draws.coefficients.reshape(-1, self.draws.coefficients.shape[2])
        return pd.DataFrame(
            {
                "treatment": np.repeat(self.treatments, len(self.basis.names)),
                "term": np.tile(self.basis.names, len(self.treatments)),
                "coefficient_mean": draws.mean(axis=0),
                "coefficient_sd": draws.std(axis=0),
            }
        )


def fit_uplift(decisions: Decisions, propensities: Propensities, seed: int) -> UpliftModel:
    learners, learnt = fit_learners(decisions, seed)
    names = [f"{index}:{name}" for index, name in enumerate(decisions.encoder.features)]
    basis = Basis(names, len(decisions.treatments))
    chance = propensities.by_arm
    residual = decisions.retained - (chance * learnt.retention).sum(axis=1)
    variance = (chance * learnt.retention * (1 - learnt.retention)).sum(axis=1).clip(min=0.02)
    weight = (propensities.weights(decisions.arm) > 0) / variance
    surprise = (decisions.received - chance)[:, 1:, None]
    design = (surprise * basis.terms(decisions.matrix, learnt)).reshape(len(decisions), -1)
    compressed = compress(design.T @ (design * weight[:, None]), design.T @ (weight * residual))
    draws = sample(*compressed, basis.prior(), seed)
    return UpliftModel(decisions.treatments, decisions.encoder, learners, basis, draws)
