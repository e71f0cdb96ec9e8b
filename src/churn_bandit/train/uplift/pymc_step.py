"""Our Hamiltonian chain as a PyMC step method.

PyMC's own would first compile the gradient, which takes three times as long as the sampling.
"""

from typing import Any, ClassVar

import numpy as np
from pymc.step_methods.arraystep import BlockedStep

from churn_bandit.train.uplift.hamiltonian import Chain
from churn_bandit.train.uplift.marginal import Marginal


class HamiltonianStep(BlockedStep):
    stats_dtypes_shapes: ClassVar[dict[str, Any]] = {"diverging": (bool, [])}

    def __init__(self, vars: list[Any], marginal: Marginal, target_accept: float) -> None:
        self.vars, self.marginal, self.target_accept = vars, marginal, target_accept
        self.rng = np.random.default_rng(0)  # PyMC replaces it for each chain.
        self.reset_tuning()

    def reset_tuning(self) -> None:
        self.tune = True
        self.chain: Chain | None = None

    def step(self, point: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, bool]]]:
        self.chain = self.chain or Chain(self.marginal, self.target_accept, self.rng)
        *drawn, has_diverged = self.chain.advance(self.tune)
        values = {var.name: value for var, value in zip(self.vars, drawn, strict=True)}
        return point | values, [{"diverging": has_diverged}]
