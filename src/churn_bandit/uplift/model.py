"""The Bayesian uplift model. docs/method.md gives the reasoning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit.crossfit import in_parallel
from churn_bandit.decisions import Decisions
from churn_bandit.intervals import Z90
from churn_bandit.propensity import Propensities
from churn_bandit.uplift.basis import Rows
from churn_bandit.uplift.change import first_day_after_change
from churn_bandit.uplift.contrast import Contrast, Evidence
from churn_bandit.uplift.layer import Layer, Posterior, fit_layer
from churn_bandit.uplift.learners import EFFECT_LEARNERS, Learners, Predictions, fit_learners
from churn_bandit.uplift.overlap import Overlap

# With no overlap, the effect is believed to lie within about this much, in log-odds.
_UNKNOWN_EFFECT = 0.5


@dataclass(frozen=True)
class UpliftModel:
    learners: Learners
    out_of_fold: Predictions
    layer: Layer
    overlap: Overlap
    changes: dict[int, int]  # arm: the day before which its evidence no longer counts

    @cached_property
    def decisions(self) -> Decisions:
        return self.layer.evidence.decisions

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """One row per customer and treatment, indexed like `features`."""
        rows = np.tile(features.index, len(self.decisions.treatments))
        return self.predict_encoded(self.decisions.encoder.transform(features)).set_axis(rows)

    def predict_encoded(self, matrix: NDArray[np.float64]) -> pd.DataFrame:
        """Treatment by treatment, indexed by row of `matrix`."""
        learnt = self.learners.predict(matrix)

        def summarise(arm: int) -> pd.DataFrame:
            return self.summarise(Rows(matrix, learnt, arm), self.layer.posteriors[arm - 1])

        return pd.concat(in_parallel(summarise, range(1, self.decisions.arms)))

    def summarise(self, rows: Rows, posterior: Posterior) -> pd.DataFrame:
        mean, variance = posterior.at(rows)
        missing = self.overlap.missing(rows.features, rows.arm)
        sd = np.sqrt(
            variance + missing * (_UNKNOWN_EFFECT * rows.slope) ** 2 + missing * mean**2 / 2
        )
        untreated = rows.learnt.retention[:, 0]
        mean = mean.clip(-untreated, 1 - untreated)
        return pd.DataFrame(
            {
                "treatment": self.decisions.treatments[rows.arm - 1],
                "uplift_mean": mean,
                "uplift_sd": sd,
                "uplift_lower": np.maximum(mean - Z90 * sd, -untreated),
                "uplift_upper": np.minimum(mean + Z90 * sd, 1 - untreated),
                "probability_positive": special.ndtr(mean / sd),
                "retention_if_untreated": untreated,
                "has_overlap": missing < 0.5,
            }
        )

    def coefficients(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                {
                    "treatment": treatment,
                    "term": [term.name for term in posterior.terms],
                    "coefficient_mean": posterior.mean,
                    "coefficient_sd": np.sqrt(np.diag(posterior.covariance)),
                }
            )
            for treatment, posterior in zip(
                self.decisions.treatments, self.layer.posteriors, strict=True
            )
        )


def fit_uplift(decisions: Decisions, propensities: Propensities, seed: int) -> UpliftModel:
    evidence = Evidence.of(decisions, propensities)
    learners, out_of_fold = fit_learners(evidence, seed)
    layer = fit_layer(evidence, out_of_fold, seed)
    if changes := _find_changes(layer, out_of_fold):
        first_days = [changes.get(arm, -np.inf) for arm in range(decisions.arms)]
        evidence = evidence.restricted_to(decisions.day[:, None] >= np.array(first_days))
        layer = fit_layer(evidence, out_of_fold, seed)
    return UpliftModel(learners, out_of_fold, layer, Overlap.fit(evidence, seed), changes)


def _find_changes(layer: Layer, learnt: Predictions) -> dict[int, int]:
    evidence, changes = layer.evidence, {}
    if evidence.decisions.period.max() == 0:
        return {}
    for arm, posterior in enumerate(layer.posteriors, start=1):
        past = Rows(evidence.decisions.matrix, learnt, arm)
        # The learners see the era, so their terms would hide the very change looked for.
        effect = np.zeros_like(past.slope)
        for mean, term in zip(posterior.mean, posterior.terms, strict=True):
            effect += 0 if term.name in EFFECT_LEARNERS else mean * term.values(past)
        contrast = Contrast.of(evidence, learnt.retention, arm)
        if (day := first_day_after_change(evidence, contrast, effect, past.slope)) is not None:
            changes[arm] = day
    return changes
