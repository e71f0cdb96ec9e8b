"""The regression with its coefficients integrated out, which leaves only the hyperparameters.

Given those, prior and likelihood are Gaussian, so the coefficients have a closed form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

_MODE_STEPS = 15
_MODE_REACH = 4


@dataclass(frozen=True)
class Prior:
    """Term j is normal around 0 with sd `scale[j] * exp(loadings[j] @ h)`, h standard normal.

    Terms that load on the same h shrink together, and the data decide how far.
    """

    scale: NDArray[np.float64]
    loadings: NDArray[np.float64]


@dataclass(frozen=True)
class Mode:
    """The likeliest hyperparameters, and the coefficients' posterior there."""

    hyper: NDArray[np.float64]
    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]


@dataclass(frozen=True)
class Marginal:
    """From X'WX and X'Wy."""

    gram: NDArray[np.float64]
    moment: NDArray[np.float64]
    prior: Prior

    def _solve(self, hyper: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
        """Each term's prior sd and, in those units, the mean and a root of the covariance."""
        scale = self.prior.scale * np.exp(self.prior.loadings @ hyper)
        precision = np.eye(len(scale)) + self.gram * np.outer(scale, scale)
        root, _ = linalg.lapack.dtrtri(linalg.cholesky(precision))
        return scale, root @ ((scale * self.moment) @ root), root

    def _loss(self, hyper: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scale, mean, root = self._solve(hyper)
        loss = (hyper @ hyper - mean @ (scale * self.moment)) / 2 - np.log(root.diagonal()).sum()
        return float(loss), hyper + (1 - mean**2 - (root**2).sum(axis=1)) @ self.prior.loadings

    @cached_property
    def mode(self) -> Mode:
        start = np.zeros(self.prior.loadings.shape[1])
        bounds, options = [(-_MODE_REACH, _MODE_REACH)] * len(start), {"maxiter": _MODE_STEPS}
        hyper = optimize.minimize(self._loss, start, jac=True, bounds=bounds, options=options).x
        scale, mean, root = self._solve(hyper)
        return Mode(hyper, scale * mean, root @ root.T * np.outer(scale, scale))
