"""The Bayesian uplift model. docs/method.md gives the reasoning."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit.crossfit import in_parallel
from churn_bandit.decisions import Decisions
from churn_bandit.intervals import Z90
from churn_bandit.propensity import Propensities
from churn_bandit.uplift.basis import Rows, Term, build_terms, evaluate, prior_of, with_risk
from churn_bandit.uplift.change import first_day_after_change
from churn_bandit.uplift.contrast import Contrast, Evidence
from churn_bandit.uplift.convergence import Convergence, sample_until_converged
from churn_bandit.uplift.learners import Learners, Predictions, fit_learners
from churn_bandit.uplift.overlap import Overlap
from churn_bandit.uplift.regression import Statistics, design_effect
from churn_bandit.uplift.rules import Dictionary, find_rules
from churn_bandit.uplift.sampler import compress

_TERMS = 420
_MAX_TERMS_EACH = 160
_PROBE_ROWS = 2000
_BATCH = 50_000
# With no overlap, the effect is believed to lie within about this much, in log-odds.
_UNKNOWN_EFFECT = 0.5
# Where a search or a learner found shapes, it missed others: this share of the spread it found.
_LACK_OF_FIT = 0.35


@dataclass(frozen=True)
class Posterior:
    """One treatment's terms and the moments of their coefficients."""

    terms: list[Term]
    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]
    lack_of_fit: float  # a variance in log-odds

    def at(self, rows: Rows) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The effect's mean and variance."""
        basis = evaluate(self.terms, rows)
        variance = (basis @ self.covariance * basis).sum(axis=1)
        return basis @ self.mean, variance + self.lack_of_fit * rows.slope


@dataclass(frozen=True)
class Layer:
    """The bambi fit on top of the learners."""

    evidence: Evidence
    posteriors: list[Posterior]
    statistics: Statistics
    prior_variance: NDArray[np.float64]
    convergence: Convergence


def fit_layer(evidence: Evidence, learnt: Predictions, seed: int) -> Layer:
    decisions = evidence.decisions
    arms = range(1, decisions.arms)
    inflation = design_effect(evidence, learnt.retention)
    evidence = replace(evidence, credit=evidence.credit / inflation)
    limit = min(_MAX_TERMS_EACH, _TERMS // len(arms))
    matrix = with_risk(decisions.matrix, learnt)
    dictionary = Dictionary.of(matrix)

    def choose_terms(arm: int) -> list[Term]:
        past = Rows(decisions.matrix, learnt, arm)
        contrast = Contrast.of(evidence, learnt.retention, arm)
        found = find_rules(dictionary, matrix, past.slope, contrast, limit // 6)
        encoder = decisions.encoder
        return build_terms(past, [*encoder.names, "risk"], encoder.is_continuous, found, limit)

    terms = in_parallel(choose_terms, arms)
    statistics = Statistics.of(evidence, learnt, terms)
    spaced = slice(None, None, 1 + len(decisions) // _PROBE_ROWS)
    probes = [Rows(decisions.matrix[spaced], learnt[spaced], arm) for arm in arms]
    bases = [evaluate(own, rows) for own, rows in zip(terms, probes, strict=True)]
    prior = prior_of([term for own in terms for term in own])
    draws, convergence = sample_until_converged(
        *compress(statistics.gram, statistics.moment), prior, bases, seed
    )

    coefficients = draws.coefficients.reshape(-1, len(statistics.moment))
    by_arm = np.split(coefficients, np.cumsum([len(own) for own in terms])[:-1], axis=1)
    posteriors = []
    for own, own_draws, basis, rows in zip(terms, by_arm, bases, probes, strict=True):
        mean = own_draws.mean(axis=0)
        is_rough = np.array([term.is_rough for term in own])
        lack_of_fit = _LACK_OF_FIT**2 * (basis @ (mean * is_rough)).var() / rows.slope.mean()
        posteriors.append(Posterior(own, mean, np.cov(own_draws.T), lack_of_fit))
    return Layer(evidence, posteriors, statistics, draws.prior_variance, convergence)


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
        starts = range(0, len(features), _BATCH)
        return pd.concat([self._predict(features[start : start + _BATCH]) for start in starts])

    def _predict(self, features: pd.DataFrame) -> pd.DataFrame:
        matrix = self.decisions.encoder.transform(features)
        learnt = self.learners.predict(matrix)

        def summarise(arm: int) -> pd.DataFrame:
            summary = self.summarise(Rows(matrix, learnt, arm), self.layer.posteriors[arm - 1])
            return summary.set_axis(features.index)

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
        terms = zip(posterior.mean, posterior.terms, strict=True)
        effect = sum((mean * term.values(past) for mean, term in terms), np.zeros_like(past.slope))
        contrast = Contrast.of(evidence, learnt.retention, arm)
        if (day := first_day_after_change(evidence, contrast, effect, past.slope)) is not None:
            changes[arm] = day
    return changes
