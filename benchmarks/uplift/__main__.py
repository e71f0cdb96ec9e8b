"""Runs every method on every campaign, and prints the tables in docs/benchmarks.md."""

import argparse
import itertools
import json
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.uplift import hillstrom
from benchmarks.uplift.campaigns import catalogue
from benchmarks.uplift.methods import METHODS, OURS, TUNED, UNTUNED, Task
from benchmarks.uplift.scoring import score
from benchmarks.uplift.tables import print_tables
from benchmarks.uplift.tuning import choose_capacity

TRIALS = {
    "hillstrom_held_out": hillstrom.HeldOut,
    "hillstrom_observational": hillstrom.Observational,
}
QUICK = ["constant_log_odds", "rough", "small_and_wide", "stepwise", "acic_1", "acic_2", "acic_3"]


def measure(name: str, seed: int, method: str, data: Path, results: Path) -> None:
    if name in TRIALS:
        trial = TRIALS[name](data, seed)
        task, grade = trial.task, trial.score
    else:
        campaign = catalogue(data)[name](np.random.default_rng(seed))
        task, grade = Task(campaign.past, campaign.future, seed), lambda e: score(e, campaign)
    row, started = {"campaign": name, "seed": seed, "method": method}, time.perf_counter()
    if method in TUNED:
        # The search costs six fits, so a campaign's first seed chooses for the others.
        earlier = [json.loads(one.read_text()) for one in results.glob(f"{name}.*.{method}.json")]
        capacity = earlier[0]["capacity"] if earlier else choose_capacity(TUNED[method], task)
        row["capacity"], estimate = capacity, TUNED[method](task, capacity)
    else:
        estimate = UNTUNED[method](task)
    row |= {"seconds": time.perf_counter() - started, **grade(estimate)}
    (results / f"{name}.{seed}.{method}.json").write_text(json.dumps(row))


def play(name: str, options: argparse.Namespace) -> None:
    warnings.simplefilter("ignore")
    for seed, method in itertools.product(options.seeds, options.methods):
        # Peers' results are kept between runs; ours are always measured anew.
        is_kept = method != OURS and (options.results / f"{name}.{seed}.{method}.json").exists()
        if not is_kept:
            with threadpool_limits(1):
                measure(name, seed, method, options.data, options.results)
    print(name, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(2))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--campaigns", nargs="+")
    parser.add_argument("--quick", action="store_true", help="our model on seven campaigns, once")
    parser.add_argument("--results", type=Path, default=Path("target/bench-uplift"))
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    if options.quick:
        options.campaigns, options.seeds, options.methods = QUICK, [0], [OURS]
        options.results /= "quick"
    for file in ("acic", *([] if options.quick else ["hillstrom.csv", "online_retail.csv.gz"])):
        if not (options.data / file).exists():
            parser.error(f"{options.data / file} is missing: docs/benchmarks.md says where it is")
    options.results.mkdir(parents=True, exist_ok=True)
    names = options.campaigns or [*catalogue(options.data), *TRIALS]
    Parallel(options.jobs)(delayed(play)(name, options) for name in names)
    files = options.results.glob("*.json")
    print_tables(pd.DataFrame(json.loads(file.read_text()) for file in files))


if __name__ == "__main__":
    main()
