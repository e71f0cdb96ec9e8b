"""The regression with its coefficients integrated out, which leaves only the hyperparameters.

Given those, prior and likelihood are Gaussian, so the coefficients have a closed form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, optimize

from churn_bandit.stats.arrays import Floats

_MODE_STEPS = 15
_MODE_REACH = 4


@dataclass(frozen=True)
class Prior:
    """Term j is normal around 0 with sd `scale[j] * exp(loadings[j] @ h)`, h standard normal.

    Terms that load on the same h shrink together, and the data decide how far.
    """

    scale: Floats
    loadings: Floats


@dataclass(frozen=True)
class Mode:
    """The likeliest hyperparameters, and the coefficients' posterior there."""

    hyper: Floats
    mean: Floats
    covariance: Floats


@dataclass(frozen=True)
class Marginal:
    """From X'WX and X'Wy."""

    gram: Floats
    moment: Floats
    prior: Prior

    def _solve(self, hyper: Floats) -> tuple[Floats, ...]:
        """Each term's prior sd and, in those units, the mean and a root of the covariance."""
        scale = self.prior.scale * np.exp(self.prior.loadings @ hyper)
        precision = np.eye(len(scale)) + self.gram * np.outer(scale, scale)
        root, _ = linalg.lapack.dtrtri(linalg.cholesky(precision))
        return scale, root @ ((scale * self.moment) @ root), root

    def _loss(self, hyper: Floats) -> tuple[float, Floats]:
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
