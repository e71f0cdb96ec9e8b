"""Moves tables between the warehouse and Python. Nothing else knows how they travel.

A dbt model is one table, but a fit yields several. A step returns them stacked, told apart by a
`part` column, and a SQL model in front of each gives it its own name and columns.
"""

import functools
import logging
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ParamSpec, Protocol, cast

import pandas as pd
import pyarrow as pa
from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note
from threadpoolctl import threadpool_limits

from churn_bandit.encoding import FEATURE_PREFIX
from churn_bandit.errors import ChurnError

TEXT, NUMBER, INTEGER = pa.string(), pa.float64(), pa.int32()
DATE, BOOLEAN = pa.date32(), pa.bool_()
_BATCH_ROWS = 50_000

Parts = Iterator[tuple[str, pd.DataFrame]]
Arguments = ParamSpec("Arguments")

# Each step uses every core, so two at once would only fight.
_one_at_a_time = threading.Lock()


class Relation(Protocol):
    """What `dbt.ref` returns."""

    def select(self, *columns: str) -> "Relation": ...

    def filter(self, condition: str) -> "Relation": ...

    def order(self, keys: str) -> "Relation": ...

    def to_arrow_table(self) -> pa.Table: ...

    def to_arrow_reader(self, batch_size: int) -> pa.RecordBatchReader: ...


def read(relation: Relation, order_by: Iterable[str] = ()) -> pd.DataFrame:
    """Sorted here, because a warehouse promises neither a row order nor a collation."""
    table = relation.to_arrow_table()
    if keys := [(name, "ascending") for name in order_by]:
        table = table.sort_by(keys)
    return table.to_pandas(date_as_object=False)


def read_customers(relation: Relation) -> Iterator[pd.DataFrame]:
    """In batches, so that memory does not grow with their number."""
    for batch in relation.order('customer_id collate "C"').to_arrow_reader(_BATCH_ROWS):
        yield batch.to_pandas(date_as_object=False)


def intervals(*names: str) -> dict[str, Any]:
    """The columns of estimates that come with a lower and an upper end."""
    return {name + end: NUMBER for name in names for end in ("", "_lower", "_upper")}


def feature_names(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns if name.startswith(FEATURE_PREFIX)]


def step(
    **columns: Any,
) -> Callable[[Callable[Arguments, Parts]], Callable[Arguments, pa.RecordBatchReader]]:
    """Stack the parts that a function yields into one table with these columns."""
    schema = pa.schema({"part": TEXT, "problem": TEXT, **columns})

    def decorate(function: Callable[Arguments, Parts]) -> Callable[Arguments, pa.RecordBatchReader]:
        @functools.wraps(function)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> pa.RecordBatchReader:
            if "run" in kwargs and read(cast(Relation, kwargs["run"])).empty:  # dbt run --empty
                return _spooled([], schema)
            with _one_at_a_time, threadpool_limits(1, "blas"):
                try:
                    return _spooled(function(*args, **kwargs), schema)
                except ChurnError as error:
                    # dbt would bury an exception's message in a stack trace.
                    return _spooled([("problem", pd.DataFrame({"problem": [str(error)]}))], schema)

        return run

    return decorate


def _spooled(parts: Iterable[tuple[str, pd.DataFrame]], schema: pa.Schema) -> pa.RecordBatchReader:
    """Parts wait in a nameless file: a connection cannot write while it is still reading."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the reader)
    with pa.ipc.new_stream(spool, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
        for part, frame in parts:
            for start in range(0, len(frame), _BATCH_ROWS):
                out.write(_to_arrow(frame[start : start + _BATCH_ROWS].assign(part=part), schema))
    spool.seek(0)
    return pa.ipc.open_stream(spool)


def _to_arrow(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    arrays = [
        pa.array(frame[field.name], from_pandas=True).cast(field.type)
        if field.name in frame and frame[field.name].notna().any()
        else pa.nulls(len(frame), field.type)
        for field in schema
    ]
    return pa.Table.from_arrays(arrays, schema=schema)


class _DbtLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fire_event(Note(msg=f"churn_bandit: {record.getMessage()}"), level=EventLevel.INFO)


log = logging.getLogger("churn_bandit")
log.addHandler(_DbtLog())
log.setLevel(logging.INFO)
log.propagate = False
