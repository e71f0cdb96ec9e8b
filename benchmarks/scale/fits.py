"""Our fit beside the alternatives, on the same cores."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from benchmarks.uplift import campaigns, methods, scoring
from churn_bandit.train.uplift.sampler import Prior, compress, sample


def _timed(work: Callable[[], object]) -> tuple[float, object]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def against_the_forest() -> pd.DataFrame:
    campaign = campaigns.smooth(np.random.default_rng(0), rows=300_000)
    forest = partial(methods.econml_forest, trees=100)  # EconML's default, and the harder to beat.
    measured = {}
    for name, method in (("ours", methods.churn_bandit), ("the other", forest)):
        task = methods.Task(campaign.past, campaign.future, seed=0, cores=cpu_count())
        with threadpool_limits(1 if name == "ours" else None, "blas"):  # As in a dbt run.
            seconds, estimate = _timed(partial(method, task))
        measured[name] = {
            "300,000 decisions against CausalForestDML, seconds": seconds,
            "the same, root PEHE in points": 100 * scoring.score(estimate, campaign)["root_pehe"],
        }
    return pd.DataFrame(measured)


def against_the_rows() -> pd.DataFrame:
    rng, terms = np.random.default_rng(0), 60
    design = rng.normal(size=(100_000, terms)) * 0.2
    response = design @ (rng.normal(size=terms) * (rng.random(terms) < 0.2) * 0.2)
    response += rng.normal(size=len(design))
    prior = Prior(np.full(terms, 0.03), np.c_[np.eye(terms), np.ones(terms)] * 0.8)
    with threadpool_limits(1, "blas"):
        sample(design[:terms], response[:terms], prior, 0, draws=10)  # Neither pays for imports.
        ours, _ = _timed(
            lambda: sample(*compress(design.T @ design, design.T @ response), prior, 0)
        )
        rows, _ = _timed(lambda: sample(design, response, prior, 0))
    name = "bambi at 100,000 rows against the uncompressed fit, seconds"
    return pd.DataFrame({"ours": ours, "the other": rows}, index=[name])
