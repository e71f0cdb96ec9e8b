"""A throw-away Spark Connect server on loopback, and a project that builds in it."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyspark
from dbt.adapters.churn_spark.published import table_names
from pyspark.sql import SparkSession

from churn_bandit.warehouse.spark import create_table
from tests.harness import Project

# Small data starts and plans faster this way. The zone and the mode are deliberately awkward.
QUICK = {
    "spark.master": "local[2]",
    "spark.sql.shuffle.partitions": 1,
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.session.timeZone": "Pacific/Chatham",
    "spark.sql.ansi.enabled": "false",
}


@contextmanager
def running_server(settings=QUICK):
    """Yields its address, and the process of its driver."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        home = Path(pyspark.__file__).parent
        settings = {
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": port,
            "spark.sql.warehouse.dir": f"{folder}/tables",
            "spark.driver.memory": "2g",
            "spark.ui.enabled": "false",
        } | settings
        environment = {
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
        }
        with open(f"{folder}/log", "w") as log:
            server = subprocess.Popen(
                [
                    *(home / "bin/spark-submit", "--class"),
                    "org.apache.spark.sql.connect.service.SparkConnectServer",
                    *(f"--conf={name}={value}" for name, value in settings.items()),
                    "spark-internal",
                ],
                cwd=folder,
                env=os.environ | environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            while not _listens(port):
                assert server.poll() is None, Path(log.name).read_text()[-3000:]
                time.sleep(0.2)
            yield f"sc://127.0.0.1:{port}", server
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class SparkProject(Project):
    """Starts by emptying the server."""

    target = "spark"

    def __init__(self, folder, address):
        super().__init__(folder)
        self.address = address
        self.session = SparkSession.builder.remote(address).create()
        self.session.conf.set("spark.sql.session.timeZone", "UTC")
        for (schema,) in self.session.sql("show schemas").collect():
            if schema != "default":
                self.execute(f"drop schema {schema} cascade")
        self.execute("create schema main; create schema raw; use main")

    @property
    def environment(self):
        return {"SPARK_REMOTE": self.address}

    def write(self, name, frame):
        self.execute(f"drop table if exists raw.{name}")
        create_table(self.session, f"raw.{name}", frame)

    def execute(self, sql):
        for statement in sql.split(";"):
            self.session.sql(statement)

    def wait_for_part(self, pattern):
        for _ in range(3000):
            if table_names(self.session, "main_churn_store", pattern):
                return
            time.sleep(0.03)
        raise TimeoutError(pattern)

    def query(self, sql):
        rows = self.session.sql(sql).toArrow()
        plain = {pa.timestamp("us", "UTC"): pa.timestamp("us")}
        types = [
            pa.float64() if pa.types.is_decimal(kind) else plain.get(kind, kind)
            for kind in rows.schema.types
        ]
        schema = pa.schema(zip(rows.column_names, types, strict=True))
        return rows.cast(schema).to_pandas(date_as_object=False)
