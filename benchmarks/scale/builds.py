"""Times real dbt builds, each in a process of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.scale.datasets import Dataset
from churn_bandit.warehouse.postgres import create_table
from tests.harness import Project
from tests.postgres import PostgresProject

TOTAL, MEMORY = "whole build", "peak memory of dbt, MB"
PARTIAL = {
    "with the stored fit": ("--exclude", "tag:churn_train"),
    "deciding alone": ("--select", "tag:churn_decide"),
}


def load(project: Project, dataset: Dataset, folder: Path) -> None:
    project.inputs = dataset.write(folder)
    if isinstance(project, PostgresProject):
        project.execute("create schema raw")
        for name, path in project.inputs.items():
            with project.connect() as connection:
                create_table(
                    connection, f"raw.{name}", duckdb.sql(f"from '{path}'").to_arrow_reader(50_000)
                )
            project.inputs[name] = f"raw.{name}"


def build(project: Project, dataset: Dataset, *selection: str) -> pd.Series:
    """Seconds by model, with the total and the peak memory."""
    settings = project.arguments(**dataset.settings)
    started = time.perf_counter()
    with (project.folder / "output.txt").open("w") as output:
        command = [Path(sys.executable).with_name("dbt"), "build", *selection, *settings]
        run = subprocess.Popen(command, env=os.environ | project.environment, stdout=output)
        _, status, usage = os.wait4(run.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit((project.folder / "output.txt").read_text()[-3000:])
    results = json.loads((project.folder / "target/run_results.json").read_text())["results"]
    models = {
        result["unique_id"].split(".")[2]: result["execution_time"]
        for result in results
        if result["unique_id"].startswith("model.")
    }
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return pd.Series({TOTAL: seconds, MEMORY: megabytes} | models)
