"""The bambi fit, on a design compressed to one row per term.

With a Gaussian likelihood and known row variances the posterior depends on the data only through
X'WX and X'Wy, so any square root of the first serves as a design with the same posterior.
"""

import logging
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_TERM = "basis(row)"


@dataclass(frozen=True)
class Prior:
    """Term j is normal around 0 with sd `scale[j] * exp(loadings[j] @ h)`, h standard normal.

    Terms that load on the same h shrink together, and the data decide how far.
    """

    scale: NDArray[np.float64]
    loadings: NDArray[np.float64]


@dataclass(frozen=True)
class Trace:
    coefficients: NDArray[np.float64]  # chain, draw, term
    divergences: int


def compress(
    gram: NDArray[np.float64], moment: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a square design and response of unit noise with these sufficient statistics."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    is_informed = eigenvalues > 1e-12 * max(eigenvalues.max(), 1.0)
    roots = np.sqrt(np.where(is_informed, eigenvalues, 1.0))
    return (vectors * roots * is_informed).T, is_informed * (vectors.T @ moment) / roots


def sample(
    design: NDArray[np.float64],
    response: NDArray[np.float64],
    prior: Prior,
    seed: int,
    draws: int = 1000,
    target_accept: float = 0.9,
) -> Trace:
    """Fit `response ~ Normal(design @ coefficients, 1)`."""
    with warnings.catch_warnings():
        # PyTensor warns about C libraries that nutpie does not use.
        warnings.simplefilter("ignore")
        import bambi  # Takes seconds, so only a fit pays for it.
        import pymc
        import pytensor

        logging.getLogger("pymc").setLevel(logging.ERROR)
        precision = (design**2).sum(axis=0)

        def shrinkage(name: str, dims: Any = None, **_: Any) -> Any:
            hyper = pymc.Normal("hyper", shape=prior.loadings.shape[1])
            scale = prior.scale * pymc.math.exp(prior.loadings @ hyper)
            # Centred where the data outweigh the prior and non-centred elsewhere: no funnel.
            stretch = pymc.math.sqrt(1 + scale**2 * precision)
            standard = pymc.Normal("standard", sigma=stretch, shape=len(precision))
            return pymc.Deterministic(name, standard * scale / stretch, dims=dims)

        model = bambi.Model(
            f"response ~ 0 + {_TERM}",
            pd.DataFrame({"response": response, "row": np.arange(len(response))}),
            priors={_TERM: bambi.Prior("Shrinkage", dist=shrinkage), "sigma": 1.0},
            extra_namespace={"basis": lambda row: design[np.asarray(row)]},
            auto_scale=False,
        )
        with pytensor.config.change_flags(cxx=""):  # Users need no C compiler.
            fitted = model.fit(
                inference_method="nutpie",
                draws=draws,
                tune=500,
                chains=2,
                cores=2,
                target_accept=target_accept,
                random_seed=seed,
                progressbar=False,
                compute_convergence_checks=False,
            )
    return Trace(
        coefficients=fitted.posterior[_TERM].to_numpy(),
        divergences=int(fitted.sample_stats["diverging"].sum()),
    )
