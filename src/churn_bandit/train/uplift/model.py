"""The Bayesian uplift model. docs/estimators.md gives the reasoning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.intervals import Z90
from churn_bandit.stats.labels import Labels
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.uplift.basis import Rows
from churn_bandit.train.uplift.breaks import weigh_breaks
from churn_bandit.train.uplift.change import Change
from churn_bandit.train.uplift.convergence import Convergence
from churn_bandit.train.uplift.layer import Posterior, Regression
from churn_bandit.train.uplift.learners import Learners
from churn_bandit.train.uplift.overlap import Overlap
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from churn_bandit.train.uplift.readings import Readings
from churn_bandit.train.uplift.segments import Segments

# With no overlap, the effect is believed to lie within about this much, in log-odds.
_UNKNOWN_EFFECT = 0.5
_CLEAR_BREAK = 0.95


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
    changes: list[Change]
    treated_decisions: list[int]

    @property
    def breaks(self) -> dict[int, int]:
        """By arm, where its effect has clearly changed: the first day of the present one."""
        return {
            arm: change.likeliest_day
            for arm, change in enumerate(self.changes, start=1)
            if change.chance > _CLEAR_BREAK
        }

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """One row per customer and treatment, indexed like `features`."""
        matrix = self.encoder.transform(features)
        learnt = self.learners.predict(matrix)

        def summarise(arm: int) -> pd.DataFrame:
            summary = self.summarise(
                Rows(matrix, learnt, arm), self.posteriors[arm - 1], self.changes[arm - 1]
            )
            return summary.set_axis(features.index)

        return pd.concat(in_parallel(summarise, range(1, len(self.treatments) + 1)))

    def summarise(self, rows: Rows, posterior: Posterior, change: Change) -> pd.DataFrame:
        mean, variance = posterior.at(rows)
        mean, doubt = change.apply(mean, rows.slope)
        missing = self.overlap.missing(rows.features, rows.arm)
        learnable = variance + doubt + missing * ((_UNKNOWN_EFFECT * rows.slope) ** 2 + mean**2 / 2)
        sd = np.sqrt(learnable + posterior.inherited_variance(rows))
        untreated = rows.learnt.retention[:, 0]
        mean = mean.clip(-untreated, 1 - untreated)
        return pd.DataFrame(
            {
                "treatment": self.treatments[rows.arm - 1],
                "uplift_mean": mean,
                "uplift_sd": sd,
                "learnable_sd": np.sqrt(learnable),
                # `untreated` is itself an estimate, so it does not bound the interval.
                "uplift_lower": np.maximum(mean - Z90 * sd, -1),
                "uplift_upper": np.minimum(mean + Z90 * sd, 1),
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


def fit_uplift(weighted: WeightedDecisions, seed: int, labels: Labels | None = None) -> UpliftFit:
    learners, out_of_fold = Learners.fit(weighted, seed)
    decisions, regression = weighted.decisions, Regression(weighted, out_of_fold)
    jobs: list[Callable[[], Any]] = [
        lambda: regression.sample(seed),
        lambda: (
            Overlap.fit(weighted, seed),
            Segments.fit(weighted, out_of_fold, seed, labels or Labels()),
        ),
    ]
    (posteriors, convergence), (overlap, segments) = in_parallel(lambda job: job(), jobs)

    def read(arm: int) -> Readings:
        past, outcome = (
            Rows(decisions.matrix, out_of_fold, arm),
            regression.pseudo_outcomes[arm - 1],
        )
        return Readings.of(weighted, outcome, past, posteriors[arm - 1].effect(past))

    tried = [
        arm
        for arm, outcome in enumerate(regression.pseudo_outcomes, start=1)
        if decisions.arm[outcome.rows].any()
    ]
    changes = dict(zip(tried, weigh_breaks(in_parallel(read, tried)), strict=True))
    return UpliftFit(
        decisions.treatments,
        decisions.encoder,
        learners,
        posteriors,
        overlap,
        segments,
        convergence,
        [changes.get(arm, Change()) for arm in range(1, decisions.arms)],
        weighted.decisions_by_arm[1:].tolist(),
    )
