"""Runs every method on every campaign, and prints the tables in docs/benchmarks.md."""

import argparse
import json
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.uplift import hillstrom
from benchmarks.uplift.campaigns import catalogue
from benchmarks.uplift.methods import METHODS, OURS, Task
from benchmarks.uplift.scoring import score
from benchmarks.uplift.tables import print_tables

SLOW_PEER_SEEDS = {"econml_forest": 2, "econml_linear_dr": 3, "causalml_r": 3}
TRIAL_SEEDS = 2
TRIALS = {
    "hillstrom_held_out": hillstrom.HeldOut,
    "hillstrom_observational": hillstrom.Observational,
}


def measure(name: str, seed: int, methods: list[str], data: Path, results: Path) -> None:
    if name in TRIALS:
        trial = TRIALS[name](data, seed)
        task, grade = trial.task, trial.score
    else:
        campaign = catalogue(data)[name](np.random.default_rng(seed))
        task, grade = Task(campaign.past, campaign.future, seed), lambda e: score(e, campaign)
    for method in methods:
        started = time.perf_counter()
        estimate = METHODS[method](task)
        row = {"campaign": name, "seed": seed, "method": method}
        row |= {"seconds": time.perf_counter() - started, **grade(estimate)}
        (results / f"{name}.{seed}.{method}.json").write_text(json.dumps(row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--results", type=Path, default=Path("target/bench-uplift"))
    options = parser.parse_args()
    for file in ("hillstrom.csv", "online_retail.csv.gz"):
        if not (options.data / file).exists():
            parser.error(f"{options.data / file} is missing: docs/recipes.md says where to get it")
    options.results.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")

    for seed in options.seeds:
        for name in [*catalogue(options.data), *TRIALS]:
            # Peers' results are kept between runs; ours are always measured anew.
            methods = [
                method
                for method in options.methods
                if (
                    method == OURS
                    or not (options.results / f"{name}.{seed}.{method}.json").exists()
                )
                and seed < (TRIAL_SEEDS if name in TRIALS else SLOW_PEER_SEEDS.get(method, np.inf))
            ]
            if methods:
                print(f"seed {seed}: {name}", flush=True)
                with threadpool_limits(1):
                    measure(name, seed, methods, options.data, options.results)
    files = options.results.glob("*.json")
    print_tables(pd.DataFrame(json.loads(file.read_text()) for file in files))


if __name__ == "__main__":
    main()
