"""Hamiltonian Monte Carlo (Neal, 2011) for the uplift model, with its gradient written out."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.marginal import Marginal

_BRIEF_TUNING, _BRIEF_DRAWS = 100, 300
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


class Chain:
    def __init__(self, marginal: Marginal, target_accept: float, rng: np.random.Generator) -> None:
        self.potential, self.target_accept, self.rng = Potential(marginal), target_accept, rng
        mode = marginal.mode
        start = np.r_[mode.hyper, mode.mean / self.potential.units(mode.hyper)[0]]
        # Chains start apart, so that R-hat means something.
        self.position = start + _START_SPREAD * rng.standard_normal(len(start))
        self.step_size = _FIRST_STEP_SIZE

    def advance(self, is_tuning: bool) -> tuple[Floats, Floats, bool]:
        """The next hyperparameters and coefficients, and whether the path to them diverged."""
        potential, rng = self.potential, self.rng
        position, momentum = self.position, rng.standard_normal(len(self.position))
        energy = potential(position) + momentum @ momentum / 2
        size = self.step_size * rng.uniform(*_JITTER)
        momentum -= size / 2 * potential.gradient(position)
        for _ in range(min(int(np.ceil(_PATH_LENGTH / self.step_size)), _MOST_LEAPFROGS)):
            position = position + size * momentum
            momentum -= (kick := size * potential.gradient(position))
        momentum += kick / 2
        error = np.nan_to_num(potential(position) + momentum @ momentum / 2 - energy, nan=np.inf)
        acceptance = np.exp(-np.maximum(error, 0))
        if is_tuning:
            self.step_size *= float(np.exp(_ADAPTATION_RATE * (acceptance - self.target_accept)))
        if rng.random() < acceptance:
            self.position = position
        hyper, standard = np.split(self.position, [potential.hypers])
        return hyper, standard * potential.units(hyper)[0], bool(error > _DIVERGENT_ENERGY)


def sample_briefly(marginal: Marginal, seed: int) -> Floats:
    """Draws by coefficients, from one short chain."""
    chain = Chain(marginal, target_accept=0.8, rng=np.random.default_rng(seed))
    draws = [chain.advance(step < _BRIEF_TUNING)[1] for step in range(_BRIEF_TUNING + _BRIEF_DRAWS)]
    return np.array(draws[_BRIEF_TUNING:])
