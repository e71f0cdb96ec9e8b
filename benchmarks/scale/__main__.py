"""Times dbt builds of growing size, and prints the tables in docs/benchmarks.md."""

import argparse
import tempfile
import warnings
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from benchmarks.scale import builds, fits
from benchmarks.scale.datasets import Dataset, Log, Prepared, ShortLog
from benchmarks.tables import print_markdown
from tests.harness import Project
from tests.postgres import PostgresProject, running_server

SHAPES = {
    "10,000 customers": Log(10_000),
    "100,000": Log(100_000),
    "10,000, ten times the contact dates": Log(10_000, days_per_campaign=10),
    "10,000, ten times the history": Log(10_000, months=240),
}
PARTS: dict[str, dict[str, Dataset]] = {
    "duckdb": SHAPES,
    "postgres": SHAPES,
    "million": {"1,000,000": Log(10**6)},
    "prepared": {f"{size:,}": Prepared(size) for size in (10**6, 10**7)},
    "short-log": {f"{size:,}": ShortLog(size) for size in (10**6, 10**7)},
}


def measure_cluster(data: Path) -> None:
    from benchmarks.scale.cluster import build_on_cluster  # It needs the Spark extra.

    sizes = {f"{size:,}": build_on_cluster(Prepared(size), data) for size in (10**5, 10**6)}
    print_longest("spark", sizes)


def print_longest(part: str, times: dict[str, pd.Series]) -> None:
    table = pd.DataFrame(times).rename_axis("seconds")
    print_markdown(f"{part}: builds", table.loc[table.max(axis=1).nlargest(18).index], 0)


def measure_builds(part: str, data: Path) -> None:
    times = {}
    with running_server() if part == "postgres" else nullcontext() as server:
        for name, dataset in PARTS[part].items():
            with tempfile.TemporaryDirectory() as folder:
                project = PostgresProject(folder, server) if server else Project(folder)
                builds.load(project, dataset, data)
                times[name] = builds.build(project, dataset)
                for label, selection in builds.PARTIAL.items():
                    times[name][label] = builds.build(project, dataset, *selection)[builds.TOTAL]
                print(f"{part}, {name}: {times[name][builds.TOTAL]:.0f} s", flush=True)
    print_longest(part, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = [*PARTS, "spark", "forest"]
    parser.add_argument("--parts", nargs="+", choices=choices, default=choices)
    parser.add_argument("--data", type=Path, default=Path("target/bench-scale"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts:
        if part in PARTS:
            measure_builds(part, options.data.resolve())
        elif part == "spark":
            measure_cluster(options.data.resolve())
        else:
            print_markdown(part, fits.against_the_forest())


if __name__ == "__main__":
    main()
