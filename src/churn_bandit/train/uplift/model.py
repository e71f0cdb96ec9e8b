"""The Bayesian uplift model. docs/method.md gives the reasoning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.intervals import Z90
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.uplift.basis import Rows
from churn_bandit.train.uplift.change import first_day_after_change
from churn_bandit.train.uplift.convergence import Convergence
from churn_bandit.train.uplift.layer import Posterior, Regression
from churn_bandit.train.uplift.learners import EFFECT_LEARNERS, Learners, Predictions, fit_learners
from churn_bandit.train.uplift.overlap import Overlap
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions
from churn_bandit.train.uplift.segments import Segments

# With no overlap, the effect is believed to lie within about this much, in log-odds.
_UNKNOWN_EFFECT = 0.5


@dataclass(frozen=True)
class UpliftFit:
    """Data only, and none of the rows that it was fitted on."""

    treatments: list[str]
    encoder: Encoder
    learners: Learners
    posteriors: list[Posterior]
    overlap: Overlap
    segments: Segments
    convergence: Convergence
    changes: dict[int, int]  # arm: the day before which its evidence no longer counts
    treated_decisions: list[int]  # by treatment: those that count

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """One row per customer and treatment, indexed like `features`."""
        matrix = self.encoder.transform(features)
        learnt = self.learners.predict(matrix)

        def summarise(arm: int) -> pd.DataFrame:
            summary = self.summarise(Rows(matrix, learnt, arm), self.posteriors[arm - 1])
            return summary.set_axis(features.index)

        return pd.concat(in_parallel(summarise, range(1, len(self.treatments) + 1)))

    def summarise(self, rows: Rows, posterior: Posterior) -> pd.DataFrame:
        mean, variance = posterior.at(rows)
        missing = self.overlap.missing(rows.features, rows.arm)
        learnable = variance + missing * ((_UNKNOWN_EFFECT * rows.slope) ** 2 + mean**2 / 2)
        sd = np.sqrt(learnable + posterior.lack_of_fit * rows.slope)
        untreated = rows.learnt.retention[:, 0]
        mean = mean.clip(-untreated, 1 - untreated)
        return pd.DataFrame(
            {
                "treatment": self.treatments[rows.arm - 1],
                "uplift_mean": mean,
                "uplift_sd": sd,
                "learnable_sd": np.sqrt(learnable),
                "uplift_lower": np.maximum(mean - Z90 * sd, -untreated),
                "uplift_upper": np.minimum(mean + Z90 * sd, 1 - untreated),
                "probability_positive": special.ndtr(mean / sd),
                "retention_if_untreated": untreated,
                "has_overlap": missing < 0.5,
                "treated_decisions": self.treated_decisions[rows.arm - 1],
                "segment": self.segments.of(rows.features, rows.arm),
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
            for treatment, posterior in zip(self.treatments, self.posteriors, strict=True)
        )


def fit_uplift(weighted: WeightedDecisions, seed: int) -> UpliftFit:
    learners, out_of_fold = fit_learners(weighted, seed)
    decisions, regression = weighted.decisions, Regression(weighted, out_of_fold)
    if changes := _find_changes(regression, weighted, out_of_fold):
        weighted = weighted.since(changes)
        regression = Regression(weighted, out_of_fold)
    jobs: list[Callable[[], Any]] = [
        lambda: regression.sample(seed),
        lambda: (Overlap.fit(weighted, seed), Segments.fit(weighted, out_of_fold, seed)),
    ]
    (posteriors, convergence), (overlap, segments) = in_parallel(lambda job: job(), jobs)
    return UpliftFit(
        decisions.treatments,
        decisions.encoder,
        learners,
        posteriors,
        overlap,
        segments,
        convergence,
        changes,
        np.bincount(decisions.arm[weighted.weight > 0], minlength=decisions.arms)[1:].tolist(),
    )


def _find_changes(
    regression: Regression, weighted: WeightedDecisions, learnt: Predictions
) -> dict[int, int]:
    changes = {}
    if weighted.decisions.period.max() == 0:
        return {}
    for arm, posterior in enumerate(regression.at_mode(), start=1):
        past = Rows(weighted.decisions.matrix, learnt, arm)
        # The learners see the era, so their terms would hide the very change looked for.
        effect = np.zeros_like(past.slope)
        for mean, term in zip(posterior.mean, posterior.terms, strict=True):
            effect += 0 if term.name in EFFECT_LEARNERS else mean * term(past)
        outcome = PseudoOutcome.of(weighted, learnt.retention, arm)
        if (day := first_day_after_change(weighted, outcome, effect, past.slope)) is not None:
            changes[arm] = day
    return changes
