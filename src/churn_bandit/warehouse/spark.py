"""Moves Arrow batches to and from Spark, and the work on a table of customers to its executors."""

import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from churn_bandit.warehouse.tables import Batches

_SUMMARY = pa.schema({"summary": pa.binary()})


@dataclass(frozen=True)
class Frame:
    """What `dbt.ref` returns. Its methods are named as on a DuckDB relation."""

    rows: DataFrame

    def select(self, *columns: str) -> Frame:
        return Frame(self.rows.selectExpr(*columns))

    def filter(self, condition: str) -> Frame:
        return Frame(self.rows.filter(condition))

    def order(self, keys: str) -> Frame:
        return Frame(self.rows.orderBy(*keys.split(", ")))

    def limit(self, rows: int) -> Frame:
        return Frame(self.rows.limit(rows))

    def to_arrow_table(self) -> pa.Table:
        return self.rows.toArrow()

    def map_partitions(self, work: Callable[[Batches], Batches], schema: pa.Schema) -> Frame:
        # mapInArrow would take a dot in a feature's name for a nested field.
        names = self.rows.columns
        numbered = self.rows.toDF(*(f"column_{number}" for number in range(len(names))))

        def named(batches: Batches) -> Batches:
            return work(batch.rename_columns(names) for batch in batches)

        return Frame(numbered.mapInArrow(named, from_arrow_schema(schema)))

    def summarise_partitions[Result](
        self, work: Callable[[Batches], Iterable[Result]]
    ) -> list[Result]:
        """The pickles come straight from this job's own executors, and are never stored."""

        def pickled(batches: Batches) -> Batches:
            return (pa.record_batch([[pickle.dumps(one)]], _SUMMARY) for one in work(batches))

        summaries = self.map_partitions(pickled, _SUMMARY).to_arrow_table()["summary"]
        return [pickle.loads(one) for one in summaries.to_pylist()]


def create_table(session: SparkSession, name: str, rows: Any) -> None:
    """`rows` is a pandas frame, an Arrow table or reader, a `Frame` or Spark's own."""
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False)
    if isinstance(rows, pa.RecordBatchReader):
        rows = rows.read_all()
    if isinstance(rows, pa.Table):
        rows = session.createDataFrame(rows, from_arrow_schema(rows.schema, True))
    (rows.rows if isinstance(rows, Frame) else rows).write.format("parquet").saveAsTable(name)
