"""Builds on a local Spark cluster, whose two executors are processes of their own."""

import re
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.scale import builds
from benchmarks.scale.datasets import Dataset
from tests.spark.harness import SparkProject, running_server

_CLUSTER = {
    "spark.master": "local-cluster[2,1,2048]",
    "spark.executor.memory": "2g",
    "spark.driver.memory": "1g",
    "spark.sql.shuffle.partitions": 8,
}


def build_on_cluster(dataset: Dataset, data: Path) -> pd.Series:
    """With the peak memory of Spark's driver, which Linux alone reports."""
    with running_server(_CLUSTER) as (address, driver), tempfile.TemporaryDirectory() as folder:
        project = SparkProject(folder, address)
        for name, path in dataset.write(data).items():
            project.session.read.parquet(path).write.saveAsTable(f"raw.{name}")
            project.inputs[name] = f"raw.{name}"
        project.session.stop()
        measured = builds.build(project, dataset)
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{driver.pid}/status").read_text())
        measured["peak memory of Spark's driver, MB"] = int(peak[0]) / 2**10
        return measured
