"""All that the library asks of a warehouse: collect a bounded table, or read one in batches."""

import functools
import gc
import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa
from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note

from churn_bandit.errors import ChurnError
from churn_bandit.stats.parallel import quiet_serial_libraries
from churn_bandit.warehouse.settings import Settings

TEXT, NUMBER, INTEGER, ID = pa.string(), pa.float64(), pa.int32(), pa.int64()
DATE, BOOLEAN = pa.date32(), pa.bool_()
_BATCH_ROWS = 50_000

# With dbt and PyMC in one process, the default spends a tenth of a build collecting garbage.
gc.set_threshold(100_000)

Frames = Iterator[pd.DataFrame]


class Relation(Protocol):
    """What `dbt.ref` returns."""

    def select(self, *columns: str) -> "Relation": ...

    def filter(self, condition: str) -> "Relation": ...

    def order(self, keys: str) -> "Relation": ...

    def to_arrow_table(self) -> pa.Table: ...

    def to_arrow_reader(self, batch_size: int) -> pa.RecordBatchReader: ...


def collect(relation: Relation, *order_by: str) -> pd.DataFrame:
    """Sorted here, because a warehouse promises neither a row order nor a collation."""
    table = relation.to_arrow_table()
    if order_by:
        table = table.sort_by([(name, "ascending") for name in order_by])
    return table.to_pandas(date_as_object=False)


def batches(relation: Relation) -> Frames:
    """A table of customers, so that memory does not grow with their number."""
    for batch in relation.order('customer_id collate "C"').to_arrow_reader(_BATCH_ROWS):
        yield batch.to_pandas(date_as_object=False)


def intervals(*names: str) -> dict[str, Any]:
    """The columns of estimates that come with a lower and an upper end."""
    return {name + end: NUMBER for name in names for end in ("", "_lower", "_upper")}


class Stopped(Exception):
    """A ChurnError on its way to dbt, which would bury the message under a stack trace."""

    __traceback__ = None


def step(**columns: Any) -> Callable[[Callable[..., Frames]], Callable[..., pa.RecordBatchReader]]:
    """Make one table of the frames that a function yields: with these columns, else as they come.

    The function takes the settings, which are given as a table, and then other tables.
    """
    schema = pa.schema(columns) if columns else None

    def decorate(function: Callable[..., Frames]) -> Callable[..., pa.RecordBatchReader]:
        @functools.wraps(function)
        def run(settings: Relation, **tables: Relation) -> pa.RecordBatchReader:
            try:
                with quiet_serial_libraries:
                    rows = collect(settings).to_dict("records")  # None under dbt run --empty.
                    frames = function(Settings.of(rows[0]), **tables) if rows else []
                    return _spooled(frames, schema)
            except ChurnError as error:
                raise Stopped(error) from None

        return run

    return decorate


def _spooled(frames: Iterable[pd.DataFrame], schema: pa.Schema | None) -> pa.RecordBatchReader:
    """Rows wait in a nameless file: a connection cannot write while it is still reading."""
    if schema is None:
        frames = list(frames) or [pd.DataFrame({"customer_id": pd.array([], "string")})]
        schema = pa.Schema.from_pandas(frames[0], preserve_index=False)
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the reader)
    with pa.ipc.new_stream(spool, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
        for frame in frames:
            arrays = [
                pa.array(frame[field.name], from_pandas=True).cast(field.type)
                if field.name in frame and frame[field.name].notna().any()
                else pa.nulls(len(frame), field.type)
                for field in schema
            ]
            out.write_table(pa.Table.from_arrays(arrays, schema=schema), _BATCH_ROWS)
    spool.seek(0)
    return pa.ipc.open_stream(spool)


@step(is_checked=BOOLEAN)
def check_settings(settings: Settings) -> Frames:
    """Reading the settings checks them."""
    yield pd.DataFrame({"is_checked": [True]})


class _DbtLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fire_event(Note(msg=f"churn_bandit: {record.getMessage()}"), level=EventLevel.INFO)


log = logging.getLogger("churn_bandit")
log.addHandler(_DbtLog())
log.setLevel(logging.INFO)
log.propagate = False
