"""Times dbt builds of growing size, and prints the tables in docs/benchmarks.md."""

import argparse
import tempfile
import warnings
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from benchmarks.scale import builds, fits
from benchmarks.scale.datasets import Dataset
from benchmarks.tables import print_markdown
from tests.harness import Project
from tests.postgres import PostgresProject, running_server

SMALL, MEDIUM, LARGE = Dataset(10_000), Dataset(100_000), Dataset(1_000_000)
SHAPES = {
    "10,000 customers": SMALL,
    "100,000": MEDIUM,
    "10,000, ten times the contact dates": Dataset(10_000, days_per_campaign=10),
    "10,000, ten times the history": Dataset(10_000, months=240),
}
PARTS = {"duckdb": SHAPES, "million": {"1,000,000": LARGE}, "postgres": SHAPES}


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
    table = pd.DataFrame(times).rename_axis("seconds")
    print_markdown(f"{part}: builds", table.loc[table.max(axis=1).nlargest(18).index], 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = [*PARTS, "forest"]
    parser.add_argument("--parts", nargs="+", choices=choices, default=choices)
    parser.add_argument("--data", type=Path, default=Path("target/bench-scale"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts:
        if part in PARTS:
            measure_builds(part, options.data.resolve())
        else:
            print_markdown(part, fits.against_the_forest())


if __name__ == "__main__":
    main()
