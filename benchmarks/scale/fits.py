"""Our fit beside the alternatives, on the same cores."""

import time
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from benchmarks.uplift import campaigns, methods, scoring


def against_the_forest() -> pd.DataFrame:
    campaign = campaigns.smooth(np.random.default_rng(0), rows=300_000)
    forest = partial(methods.econml_forest, trees=100)  # EconML's default, and the harder to beat.
    measured = {}
    for name, method in (("ours", methods.churn_bandit), ("the other", forest)):
        task = methods.Task(campaign.past, campaign.future, seed=0, cores=cpu_count())
        with threadpool_limits(1 if name == "ours" else None, "blas"):  # As in a dbt run.
            started = time.perf_counter()
            estimate = method(task)
            seconds = time.perf_counter() - started
        measured[name] = {
            "300,000 decisions against CausalForestDML, seconds": seconds,
            "the same, root PEHE in points": 100 * scoring.score(estimate, campaign)["root_pehe"],
        }
    return pd.DataFrame(measured)
