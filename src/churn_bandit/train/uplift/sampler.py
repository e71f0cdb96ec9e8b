"""The bambi fit, on a design compressed to one row per term.

With a Gaussian likelihood and known row variances the posterior depends on the data only through
X'WX and X'Wy, so any square root of the first serves as a design with the same posterior.
"""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.parallel import quiet_serial_libraries
from churn_bandit.train.uplift.marginal import Marginal, Prior

TERM = "basis(row)"
_TUNING_DRAWS = 200


@dataclass(frozen=True)
class Trace:
    coefficients: Floats  # chain, draw, term
    divergences: int


def compress(gram: Floats, moment: Floats) -> tuple[Floats, Floats]:
    """Return a square design and response of unit noise with these sufficient statistics."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    is_informed = eigenvalues > 1e-12 * max(eigenvalues.max(), 1.0)
    roots = np.sqrt(np.where(is_informed, eigenvalues, 1.0))
    return (vectors * roots * is_informed).T, is_informed * (vectors.T @ moment) / roots


def bambi_model(design: Floats, response: Floats, prior: Prior) -> Any:
    """`response ~ Normal(design @ coefficients, 1)`"""
    import bambi  # Takes seconds, so only a fit pays for it.
    import pymc

    def shrinkage(name: str, dims: Any = None, **_: Any) -> Any:
        hyper = pymc.Normal("hyper", shape=prior.loadings.shape[1])
        return pymc.Normal(
            name, sigma=prior.scale * pymc.math.exp(prior.loadings @ hyper), dims=dims
        )

    model = bambi.Model(
        f"response ~ 0 + {TERM}",
        pd.DataFrame({"response": response, "row": np.arange(len(response))}),
        priors={TERM: bambi.Prior("Shrinkage", dist=shrinkage), "sigma": 1.0},
        extra_namespace={"basis": lambda row: design[np.asarray(row)]},
        auto_scale=False,
    )
    model.build()
    return model


def sample(marginal: Marginal, seed: int, draws: int, target_accept: float) -> Trace:
    with quiet_serial_libraries:
        import pytensor

        from churn_bandit.train.uplift.pymc_step import HamiltonianStep

        logging.getLogger("pymc").setLevel(logging.ERROR)
        with pytensor.config.change_flags(cxx="", mode="FAST_COMPILE"):  # Nothing is compiled.
            model = bambi_model(*compress(marginal.gram, marginal.moment), marginal.prior)
            with model.backend.model as built:
                step = HamiltonianStep(built.value_vars, marginal, target_accept)
            fitted = model.fit(
                inference_method="pymc",
                step=step,
                draws=draws,
                tune=_TUNING_DRAWS,
                chains=2,
                cores=1,
                random_seed=seed,
                progressbar=False,
                compute_convergence_checks=False,
            )
    return Trace(fitted.posterior[TERM].to_numpy(), int(fitted.sample_stats["diverging"].sum()))
