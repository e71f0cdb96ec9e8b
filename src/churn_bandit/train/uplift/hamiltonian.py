"""Hamiltonian Monte Carlo (Neal, 2011) as a PyMC step method for the uplift model.

PyMC's own would first compile the gradient, which takes three times as long as the sampling.
"""

from typing import Any, ClassVar

import numpy as np
from pymc.step_methods.arraystep import BlockedStep
from scipy import sparse
from scipy.linalg import blas

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.marginal import Marginal

_PATH_LENGTH, _MOST_LEAPFROGS = 3.5, 100
_FIRST_STEP_SIZE, _ADAPTATION_RATE, _JITTER = 0.1, 0.1, (0.6, 1.2)
_START_SPREAD = 0.5
_DIVERGENT_ENERGY = 1000


class Potential:
    """Minus the log posterior of the hyperparameters, followed by the standardised coefficients.

    A coefficient is centred where the data outweigh its prior and non-centred elsewhere. That
    leaves no funnel, and gives every coordinate about unit spread.
    """

    def __init__(self, marginal: Marginal) -> None:
        self.gram, self.moment = np.asfortranarray(marginal.gram), marginal.moment
        self.scale, self.precision = marginal.prior.scale, marginal.gram.diagonal().copy()
        self.loadings = sparse.csr_array(marginal.prior.loadings)
        self.transposed, self.hypers = self.loadings.T.tocsr(), self.loadings.shape[1]

    def units(self, hyper: Floats) -> tuple[Floats, Floats]:
        """Each coefficient's unit, and the prior's share of its precision."""
        scale = self.scale * np.exp(self.loadings @ hyper)
        share = 1 / (1 + scale * scale * self.precision)
        return scale * np.sqrt(share), share

    def __call__(self, position: Floats) -> float:
        hyper, standard = position[: self.hypers], position[self.hypers :]
        unit, share = self.units(hyper)
        fit = (standard * unit) @ (self.gram @ (standard * unit) - 2 * self.moment)
        return float(hyper @ hyper + standard**2 @ share - np.log(share).sum() + fit) / 2

    def gradient(self, position: Floats) -> Floats:
        hyper, standard = position[: self.hypers], position[self.hypers :]
        unit, share = self.units(hyper)
        of_fit = unit * (blas.dsymv(1, self.gram, standard * unit) - self.moment)
        of_prior = standard * share
        of_scales = (1 - share) * (1 - standard * of_prior) + of_prior * of_fit
        return np.concatenate([hyper + self.transposed @ of_scales, of_prior + of_fit])


class HamiltonianStep(BlockedStep):
    stats_dtypes_shapes: ClassVar[dict[str, Any]] = {"diverging": (bool, [])}

    def __init__(self, vars: list[Any], marginal: Marginal, target_accept: float) -> None:
        self.vars, self.target_accept = vars, target_accept
        self.potential, self.mode = Potential(marginal), marginal.mode
        self.rng = np.random.default_rng(0)  # PyMC replaces it for each chain.
        self.reset_tuning()

    def reset_tuning(self) -> None:
        self.tune, self.step_size, self.position = True, _FIRST_STEP_SIZE, np.empty(0)

    def step(self, point: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, bool]]]:
        potential, rng = self.potential, self.rng
        if not len(self.position):  # Chains start apart, so that R-hat means something.
            start = np.r_[self.mode.hyper, self.mode.mean / potential.units(self.mode.hyper)[0]]
            self.position = start + _START_SPREAD * rng.standard_normal(len(start))
        position, momentum = self.position, rng.standard_normal(len(self.position))
        energy, size = (
            potential(position) + momentum @ momentum / 2,
            self.step_size * rng.uniform(*_JITTER),
        )
        momentum -= size / 2 * potential.gradient(position)
        for _ in range(min(int(np.ceil(_PATH_LENGTH / self.step_size)), _MOST_LEAPFROGS)):
            position = position + size * momentum
            momentum -= (kick := size * potential.gradient(position))
        momentum += kick / 2
        error = np.nan_to_num(potential(position) + momentum @ momentum / 2 - energy, nan=np.inf)
        acceptance = np.exp(-np.maximum(error, 0))
        if self.tune:
            self.step_size *= float(np.exp(_ADAPTATION_RATE * (acceptance - self.target_accept)))
        if rng.random() < acceptance:
            self.position = position
        hyper, standard = np.split(self.position, [potential.hypers])
        drawn = zip(self.vars, (hyper, standard * potential.units(hyper)[0]), strict=True)
        return point | {var.name: value for var, value in drawn}, [
            {"diverging": bool(error > _DIVERGENT_ENERGY)}
        ]
