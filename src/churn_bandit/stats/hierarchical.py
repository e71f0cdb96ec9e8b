"""Logistic regression in which each arm has its own coefficients, shrunk towards shared ones.

Every coefficient has a Cauchy prior, whose scale is learnt for its group of columns (MacKay, 1992).
So a few strong columns keep their size, and a crowd of weak ones fades.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from churn_bandit.stats.arrays import Floats, Integers

_NEWTON_STEPS, _PRIOR_UPDATES = 7, 2
_STEP_SIZES = (1, 0.5, 0.25, 0.1)
# A group's starting variance counts as this many well-measured coefficients.
_START_WEIGHT = 3
_DRAWS = 12


@dataclass(frozen=True)
class _Gaussian:
    """The posterior, given prior variances and a quadratic likelihood for each arm.

    Coefficients are rows: the shared ones, then each arm's departure from them. Given the shared
    ones the arms are independent, so no matrix is larger than one arm's.
    """

    mean: Floats
    shared_covariance: Floats
    own_covariance: Floats  # by arm, given the shared coefficients
    offsetting: Floats  # by arm: how far its departure undoes a move of the shared coefficients

    @classmethod
    def of(cls, grams: Floats, moments: Floats, prior: Floats) -> Self:
        own = np.asarray(np.linalg.inv(grams + np.eye(prior.shape[1]) / prior[1:, None]), float)
        offsetting, alone = own @ grams, np.einsum("aij,aj->ai", own, moments)
        shared = np.linalg.inv(np.diag(1 / prior[0]) + (offsetting / prior[1:, :, None]).sum(0))
        mean = shared @ (alone / prior[1:]).sum(axis=0)
        return cls(np.vstack([mean, alone - offsetting @ mean]), shared, own, offsetting)

    @property
    def variance(self) -> Floats:
        inherited = (self.offsetting @ self.shared_covariance * self.offsetting).sum(axis=2)
        own = np.einsum("aii->ai", self.own_covariance)
        return np.vstack([self.shared_covariance.diagonal(), own + inherited])

    def errors(self, rng: np.random.Generator) -> Floats:
        """Draw, column, arm: how far that arm's whole coefficient may lie from its mean."""

        def draw(covariance: Floats) -> Floats:
            variances, axes = np.linalg.eigh(covariance)
            return axes * np.sqrt(variances.clip(min=0)) @ rng.normal(size=(len(axes), _DRAWS))

        shared = draw(self.shared_covariance)
        own = np.array([draw(covariance) for covariance in self.own_covariance])
        return (shared + own - self.offsetting @ shared).T


@dataclass(frozen=True)
class HierarchicalLogistic:
    coefficients: Floats  # column, arm
    errors: Floats  # draw, column, arm: from the Laplace approximation

    @classmethod
    def fit(
        cls,
        by_arm: list[tuple[Floats, Integers, Floats]],
        groups: Integers,
        start: Floats,
        seed: int,
    ) -> Self:
        """Each arm has a design, labels and weights. `groups` numbers the columns; `start` holds,
        by group, the variance expected of a shared coefficient and then that of a departure."""
        start = np.vstack([start[groups, 0], *[start[groups, 1]] * len(by_arm)])
        scale, prior, coefficients = start, start, np.zeros_like(start)

        def loss(trial: Floats) -> float:
            misfit = (_misfit(*rows, own) for rows, own in zip(by_arm, _whole(trial), strict=True))
            return float(sum(misfit) + (trial**2 / prior).sum() / 2)

        for _ in range(_NEWTON_STEPS):
            arms = zip(by_arm, _whole(coefficients), strict=True)
            quadratics = [_quadratic(*rows, own) for rows, own in arms]
            grams, moments = map(np.array, zip(*quadratics, strict=True))
            for _ in range(_PRIOR_UPDATES):
                posterior = _Gaussian.of(grams, moments, prior)
                scale, prior = _learn_prior(posterior, scale, prior, start, groups)
            posterior, before = _Gaussian.of(grams, moments, prior), loss(coefficients)
            trials = (coefficients + size * (posterior.mean - coefficients) for size in _STEP_SIZES)
            coefficients = next((trial for trial in trials if loss(trial) < before), coefficients)
        errors = posterior.errors(np.random.default_rng(seed))
        return cls(_whole(coefficients).T, errors.astype(np.float32))


def _whole(coefficients: Floats) -> Floats:
    """By arm. Single precision, like the designs, or each product would copy one."""
    return (coefficients[0] + coefficients[1:]).astype(np.float32)


def _misfit(design: Floats, labels: Integers, weights: Floats, coefficients: Floats) -> float:
    log_odds = design @ coefficients
    return float(weights @ (np.logaddexp(0, log_odds) - labels * log_odds))


def _quadratic(
    design: Floats, labels: Integers, weights: Floats, coefficients: Floats
) -> tuple[Floats, Floats]:
    """X'WX and X'Wy of the working response."""
    chance = special.expit(design @ coefficients)
    scaled = design * np.sqrt(weights * chance * (1 - chance), dtype=np.float32)[:, None]
    gram = (scaled.T @ scaled).astype(float)
    return gram, (weights * (labels - chance)).astype(np.float32) @ design + gram @ coefficients


def _learn_prior(
    posterior: _Gaussian, scale: Floats, prior: Floats, start: Floats, groups: Integers
) -> tuple[Floats, Floats]:
    """Each group's variance, then each coefficient's. The arms' departures share theirs."""

    def by_group(values: Floats) -> Floats:
        shared, own = (np.bincount(groups, one)[groups] for one in (values[0], values[1:].sum(0)))
        return np.vstack([shared, *[own] * (len(values) - 1)])

    squares, measured = posterior.mean**2, (1 - posterior.variance / prior).clip(0, 1)
    found = scale * by_group(squares / prior)
    scale = (found + _START_WEIGHT * start) / (by_group(measured) + _START_WEIGHT)
    return scale, (squares + scale) / (measured + 1)
