"""The Bayesian regression on top of the learners."""

from dataclasses import dataclass, replace

import numpy as np

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.uplift.basis import (
    Rows,
    Term,
    build_terms,
    evaluate,
    prior_of,
    with_common_level,
    with_risk,
)
from churn_bandit.train.uplift.convergence import Convergence, sample_until_converged
from churn_bandit.train.uplift.hamiltonian import sample_briefly
from churn_bandit.train.uplift.learners import Predictions
from churn_bandit.train.uplift.marginal import Marginal
from churn_bandit.train.uplift.pseudo_outcome import PseudoOutcome, WeightedDecisions
from churn_bandit.train.uplift.regression import design_effect, sufficient_statistics
from churn_bandit.train.uplift.rules import Dictionary, find_rules

_TERMS = 420
_MAX_TERMS_EACH = 160
_TERMS_PER_RULE = 6
_PROBE_ROWS = 2000


@dataclass(frozen=True)
class Posterior:
    """One treatment's terms and the moments of their coefficients."""

    terms: list[Term]
    mean: Floats
    covariance: Floats
    # The share of the learners' pattern that the fit repeats, by any terms, and so of their error.
    reliance: float

    def effect(self, rows: Rows) -> Floats:
        """A term at a time, for more rows than a basis could hold."""
        terms = zip(self.mean, self.terms, strict=True)
        return np.asarray(sum(mean * term(rows) for mean, term in terms))

    def at(self, rows: Rows) -> tuple[Floats, Floats]:
        """The effect's mean, and the variance that the coefficients give it."""
        basis = evaluate(self.terms, rows)
        return basis @ self.mean, (basis @ self.covariance * basis).sum(axis=1)

    def inherited_variance(self, rows: Rows) -> Floats:
        return self.reliance**2 * rows.learnt.effect_variance[:, rows.arm - 1]


class Regression:
    """Every treatment's terms, chosen on these decisions, and what the data say about them."""

    def __init__(self, weighted: WeightedDecisions, learnt: Predictions) -> None:
        discount = weighted.discount / design_effect(weighted, learnt.retention)
        decisions, weighted = weighted.decisions, replace(weighted, discount=discount)
        arms, encoder = range(1, decisions.arms), decisions.encoder
        limit = min(_MAX_TERMS_EACH, _TERMS // len(arms))
        matrix = with_risk(decisions.matrix, learnt)
        dictionary = Dictionary.of(matrix)

        pseudo_outcomes = [PseudoOutcome.of(weighted, learnt.retention, arm) for arm in arms]
        self.pseudo_outcomes = pseudo_outcomes

        def choose_terms(arm: int) -> list[Term]:
            past = Rows(decisions.matrix, learnt, arm)
            found = find_rules(
                dictionary, matrix, past.slope, pseudo_outcomes[arm - 1], limit // _TERMS_PER_RULE
            )
            return build_terms(past, [*encoder.names, "risk"], found, limit)

        self.terms = in_parallel(choose_terms, arms)
        terms, to_terms = with_common_level(self.terms, weighted.decisions_by_arm[1:])
        gram, moment = sufficient_statistics(weighted, learnt, self.terms)
        self.marginal = Marginal(to_terms.T @ gram @ to_terms, moment @ to_terms, prior_of(terms))
        spaced = slice(None, None, 1 + len(decisions) // _PROBE_ROWS)
        self.probes = [Rows(decisions.matrix[spaced], learnt[spaced], arm) for arm in arms]
        self.bases = [evaluate(*own) for own in zip(self.terms, self.probes, strict=True)]
        self.places = np.split(to_terms, np.cumsum(list(map(len, self.terms)))[:-1])

    def sample(self, seed: int) -> tuple[list[Posterior], Convergence]:
        bases = [basis @ own for basis, own in zip(self.bases, self.places, strict=True)]
        trace, convergence = sample_until_converged(self.marginal, bases, seed)
        return self._summarise(trace.coefficients), convergence

    def sample_briefly(self, seed: int) -> list[Posterior]:
        """For refits. The mode would be quicker, but misses a strong effect in few rows."""
        return self._summarise(sample_briefly(self.marginal, seed))

    def _summarise(self, draws: Floats) -> list[Posterior]:
        coefficients = draws.reshape(-1, len(self.marginal.moment))
        return self._split(coefficients.mean(axis=0), np.cov(coefficients.T))

    def _split(self, mean: Floats, covariance: Floats) -> list[Posterior]:
        by_arm = zip(self.terms, self.places, self.bases, self.probes, strict=True)
        return [
            Posterior(
                terms,
                own @ mean,
                own @ covariance @ own.T,
                _reliance(terms, own @ mean, basis, rows),
            )
            for terms, own, basis, rows in by_arm
        ]


def _reliance(terms: list[Term], mean: Floats, basis: Floats, rows: Rows) -> float:
    """The fit's slope on what the learners see beyond an effect that is the same for everyone."""
    levels = basis[:, [term.is_level for term in terms]]
    pattern = rows.learnt.effect[:, rows.arm - 1]
    pattern = pattern - levels @ np.linalg.lstsq(levels, pattern)[0]
    return min(abs(float(pattern @ basis @ mean)) / max(float(pattern @ pattern), 1e-12), 1)
