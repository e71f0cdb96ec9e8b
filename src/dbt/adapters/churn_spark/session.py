"""One Spark session for a run: on this machine, or through Spark Connect."""

import os
import shutil
import sys
import threading
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt.adapters.contracts.connection import Connection, ConnectionState
from dbt.adapters.spark import SparkConnectionManager, SparkCredentials
from dbt.adapters.spark import session as stock
from dbt.adapters.spark.connections import SparkConnectionMethod
from dbt_common.exceptions import DbtRuntimeError
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

TYPE = "churn_spark"
# Without ANSI mode, which dbt-spark turns off, a value that cannot be cast silently becomes null.
_REQUIRED = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    # Its time and memory double with each feature of a prepared table.
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "50000",
    "spark.sql.connect.serverStacktrace.enabled": "false",
}
_sessions: dict[str, SparkSession] = {}
_starting = threading.Lock()

# We move rows as Arrow, never as pandas.
warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
# These print each error as a page of JSON, even one that is expected. dbt reports the others.
for _name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
    PySparkLogger.getLogger(_name).addFilter(lambda _: False)


@dataclass
class ChurnSparkCredentials(SparkCredentials):
    host: str | None = "localhost"
    method: SparkConnectionMethod = SparkConnectionMethod.SESSION
    path: str = "spark_warehouse"
    remote: str | None = None  # such as sc://host:15002

    def __post_init__(self) -> None:
        if self.method != SparkConnectionMethod.SESSION:
            raise DbtRuntimeError(
                f"{TYPE} has no method {self.method}: remove it, and give a cluster's Spark "
                "Connect address as remote."
            )
        super().__post_init__()
        self.server_side_parameters |= _REQUIRED

    @property
    def type(self) -> str:
        return TYPE

    def _connection_keys(self) -> tuple[str, ...]:
        return "path", "schema"  # The address may hold a token.


def session_of(credentials: ChurnSparkCredentials) -> SparkSession:
    key = credentials.remote or credentials.path
    with _starting:
        if key not in _sessions:
            builder = SparkSession.Builder().appName("churn_bandit")
            given = credentials.server_side_parameters
            _sessions[key] = (
                builder.remote(credentials.remote).config(map=dict(given)).create()
                if credentials.remote
                else _local_session(builder, Path(credentials.path).resolve(), given)
            )
        return _sessions[key]


def close_remote_session(credentials: ChurnSparkCredentials) -> None:
    """A session remembers each table's files, which others may have replaced since the last run."""
    if credentials.remote and (session := _sessions.pop(credentials.remote, None)):
        session.stop()


def _local_session(builder: Any, path: Path, given: dict[str, str]) -> SparkSession:
    if not shutil.which("java", path=f"{home}/bin" if (home := os.getenv("JAVA_HOME")) else None):
        raise DbtRuntimeError(
            "A local Spark needs Java 17 or 21, and none was found: install it, or set JAVA_HOME."
        )
    path.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    defaults = {
        "spark.master": "local[*]",
        "spark.driver.memory": "3g",
        "spark.sql.shuffle.partitions": "8",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",  # dbt reports the errors.
        "spark.sql.catalogImplementation": "hive",
        "spark.sql.warehouse.dir": str(path / "tables"),
        "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{path}/catalog;create=true",
        "spark.driver.defaultJavaOptions": f'"-Dderby.stream.error.file={path}/catalog.log"',
    }
    session: SparkSession = builder.config(map=defaults | given).getOrCreate()
    try:
        session.sql("show schemas").collect()
    except Exception as error:
        raise DbtRuntimeError(
            f"The Spark catalog in {path} cannot be opened, most likely because another run has "
            f"it open: wait for that run. ({str(error).splitlines()[0]})"
        ) from None
    return session


class _Cursor(stock.Cursor):
    def __init__(self, session: SparkSession) -> None:
        super().__init__()
        self.session = session

    def execute(self, sql: str, *parameters: Any) -> None:
        self._df = self.session.sql(sql % parameters if parameters else sql)


class _Handle(stock.SessionConnectionWrapper):
    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._cursor: _Cursor | None = None

    def cursor(self) -> _Handle:
        self._cursor = _Cursor(self.session)
        return self

    @classmethod
    def _fix_binding(cls, value: Any) -> str:
        """dbt-spark writes an empty cell of a seed as 'None', and escapes nothing."""
        return "null" if value is None else f"cast(x'{str(value).encode().hex()}' as string)"


class ChurnSparkConnectionManager(SparkConnectionManager):
    TYPE = TYPE

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state != ConnectionState.OPEN:
            connection.handle = _Handle(session_of(connection.credentials))
            connection.state = ConnectionState.OPEN
        return connection
