"""Samples until the effects have converged, or refuses to go on."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np

from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Floats
from churn_bandit.train.uplift.marginal import Marginal
from churn_bandit.train.uplift.sampler import Trace, sample

MAX_R_HAT = 1.05
MAX_DIVERGENT_SHARE = 0.01
# Draws per chain, the acceptance rate aimed at, and the effective draws asked for. The last is for
# a strong effect that two sets of terms explain equally well: a chain crosses between them only now
# and then. With 100 effective draws, a mean is still within a tenth of a posterior sd.
ATTEMPTS = [(1500, 0.8, 200), (4000, 0.9, 200), (15_000, 0.9, 100)]
_PROBES = 40

log = logging.getLogger("churn_bandit")


@dataclass(frozen=True)
class Convergence:
    """The worst figures over a spread of customers' effects: what assignments are made from."""

    r_hat: float
    effective_draws: float
    divergences: int
    draws: int

    @classmethod
    def of(cls, draws: Trace, bases: list[Floats]) -> Self:
        from arviz_stats.base import array_stats  # Slow to import, like bambi.

        probes = np.vstack([basis[:: 1 + len(basis) // _PROBES] for basis in bases])
        effects = draws.coefficients @ probes.T
        return cls(
            float(array_stats.rhat(effects, chain_axis=0, draw_axis=1).max()),
            float(array_stats.ess(effects, chain_axis=0, draw_axis=1).min()),
            draws.divergences,
            effects[:, :, 0].size,
        )

    def is_reached(self, least_effective_draws: int) -> bool:
        return (
            self.r_hat <= MAX_R_HAT
            and self.effective_draws >= least_effective_draws
            and self.divergences <= MAX_DIVERGENT_SHARE * self.draws
        )

    def __str__(self) -> str:
        return (
            f"R-hat {self.r_hat:.3f}, {self.effective_draws:.0f} effective draws, "
            f"{self.divergences} divergences"
        )


def sample_until_converged(
    marginal: Marginal,
    bases: list[Floats],
    seed: int,
) -> tuple[Trace, Convergence]:
    """`bases` turns the coefficients into each treatment's effect on some customers."""
    for count, target_accept, least_effective_draws in ATTEMPTS:
        log.info("sampling %d terms with bambi, %d draws per chain", len(marginal.moment), count)
        draws = sample(marginal, seed, count, target_accept)
        convergence = Convergence.of(draws, bases)
        log.info("%s", convergence)
        if convergence.is_reached(least_effective_draws):
            return draws, convergence
    raise ChurnError(
        f"The uplift posterior did not converge ({convergence}), so nothing was assigned: try "
        "another churn_seed, and remove features that all but repeat each other or the outcome."
    )
