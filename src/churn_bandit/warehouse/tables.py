"""All that the library asks of a warehouse: collect a bounded table, or map over its batches."""

import functools
import gc
import logging
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, cast, runtime_checkable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from churn_bandit.errors import ChurnError
from churn_bandit.stats.parallel import quiet_serial_libraries
from churn_bandit.warehouse.settings import Settings

TEXT, NUMBER, INTEGER, ID = pa.string(), pa.float64(), pa.int32(), pa.int64()
DATE, BOOLEAN = pa.date32(), pa.bool_()
BATCH_ROWS = 50_000

# With dbt and PyMC in one process, the default spends a tenth of a build collecting garbage.
gc.set_threshold(100_000)
# A fit takes a gigabyte and every core, so dbt's threads would only add up their memory.
_one_step_at_a_time = threading.Lock()

Frames = Iterator[pd.DataFrame]
Batches = Iterable[pa.RecordBatch]


class Relation(Protocol):
    """What `dbt.ref` returns."""

    def select(self, *columns: str) -> Relation: ...

    def filter(self, condition: str) -> Relation: ...

    def order(self, keys: str) -> Relation: ...

    def limit(self, rows: int) -> Relation: ...

    def to_arrow_table(self) -> pa.Table: ...


class Streamed(Relation, Protocol):
    """Its batches come to this process."""

    def to_arrow_reader(self, batch_size: int) -> pa.RecordBatchReader: ...


@runtime_checkable
class Distributed(Relation, Protocol):
    """The work goes to its partitions."""

    def map_partitions(self, work: Callable[[Batches], Batches], schema: pa.Schema) -> Relation: ...

    def summarise_partitions[Result](
        self, work: Callable[[Batches], Iterable[Result]]
    ) -> list[Result]: ...


@dataclass(frozen=True)
class Mapped:
    """What a step returns for a table of customers, so that memory does not grow with them."""

    customers: Relation
    work: Callable[[pd.DataFrame], pd.DataFrame]


def collect(relation: Relation, *order_by: str) -> pd.DataFrame:
    """Sorted here, because a warehouse promises neither a row order nor a collation."""
    table = relation.to_arrow_table()
    if order_by:
        table = table.sort_by([(name, "ascending") for name in order_by])
    return table.to_pandas(date_as_object=False)


def summarise[Result](
    customers: Relation, work: Callable[[pd.DataFrame], Result], is_grouped: bool = False
) -> list[Result]:
    """A small result for each batch. If `is_grouped`, all of a customer's rows are in one."""

    def of_batches(batches: Batches) -> Iterator[Result]:
        return map(work, _frames(_whole_customers(batches) if is_grouped else batches))

    customers = customers.order("customer_id") if is_grouped else customers
    if isinstance(customers, Distributed):
        return customers.summarise_partitions(of_batches)
    return list(of_batches(_streamed(customers)))


def _streamed(relation: Relation) -> Batches:
    return cast(Streamed, relation).to_arrow_reader(BATCH_ROWS)


def _frames(batches: Batches) -> Frames:
    for batch in batches:
        keys = [key for key in ("customer_id", "reference_date") if key in batch.schema.names]
        if len(batch):
            yield batch.sort_by([(key, "ascending") for key in keys]).to_pandas(
                date_as_object=False
            )


def _whole_customers(batches: Batches) -> Batches:
    """From batches in order of customer. The last one of each waits for the next batch."""
    waiting: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        rows = pa.concat_batches([*waiting, batch])
        is_last = pc.equal(rows["customer_id"], rows["customer_id"][-1])
        waiting = [rows.filter(is_last)]
        yield rows.filter(pc.invert(is_last))
    yield from waiting


def intervals(*names: str) -> dict[str, Any]:
    """The columns of estimates that come with a lower and an upper end."""
    return {name + end: NUMBER for name in names for end in ("", "_lower", "_upper")}


class Stopped(Exception):
    """A ChurnError on its way to dbt, which would bury the message under a stack trace."""

    __traceback__ = None


Step = Callable[..., Iterable[pd.DataFrame] | Mapped]


def step(**columns: pa.DataType) -> Callable[[Step], Callable[..., Any]]:
    """Make one table, with these columns, of the frames that a function yields or maps.

    The function takes the settings, which are given as a table, and then other tables.
    """
    schema = pa.schema(columns)

    def decorate(function: Step) -> Callable[..., Any]:
        @functools.wraps(function)
        def run(settings: Relation, **tables: Relation) -> Any:
            try:
                with _one_step_at_a_time, quiet_serial_libraries:
                    rows = collect(settings).to_dict("records")  # None under dbt run --empty.
                    made = function(Settings.of(rows[0]), **tables) if rows else []
                    if isinstance(made, Mapped):
                        return _mapped(made.customers, made.work, schema)
                    return _spooled(_in_arrow(made, schema), schema)
            except ChurnError as error:
                raise Stopped(error) from None
            finally:
                pa.default_memory_pool().release_unused()

        return run

    return decorate


def _mapped(
    customers: Relation, work: Callable[[pd.DataFrame], pd.DataFrame], schema: pa.Schema
) -> Any:
    of_batches = functools.partial(_worked, work, schema)
    if isinstance(customers, Distributed):
        return customers.map_partitions(of_batches, schema)
    return _spooled(of_batches(_streamed(customers)), schema)


def _worked(
    work: Callable[[pd.DataFrame], pd.DataFrame], schema: pa.Schema, batches: Batches
) -> Batches:
    with quiet_serial_libraries:  # An executor is a process of its own.
        yield from _in_arrow(map(work, _frames(batches)), schema)


def _in_arrow(frames: Iterable[pd.DataFrame], schema: pa.Schema) -> Batches:
    for frame in frames:
        arrays = [
            pa.array(frame[field.name], from_pandas=True).cast(field.type)
            if field.name in frame and frame[field.name].notna().any()
            else pa.nulls(len(frame), field.type)
            for field in schema
        ]
        yield from pa.Table.from_arrays(arrays, schema=schema).to_batches(BATCH_ROWS)


def _spooled(batches: Batches, schema: pa.Schema) -> pa.RecordBatchReader:
    """Rows wait in a nameless file: a connection cannot write while it is still reading."""
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the reader)
    with pa.ipc.new_stream(spool, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
        for batch in batches:
            out.write_batch(batch)
    spool.seek(0)
    return pa.ipc.open_stream(spool)


@step(is_checked=BOOLEAN)
def check_settings(settings: Settings) -> Frames:
    """Reading the settings checks them."""
    yield pd.DataFrame({"is_checked": [True]})


class _DbtLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Imported late, since a cluster's executors have no dbt.
        from dbt_common.events.base_types import EventLevel
        from dbt_common.events.functions import fire_event
        from dbt_common.events.types import Note

        fire_event(Note(msg=f"churn_bandit: {record.getMessage()}"), level=EventLevel.INFO)


log = logging.getLogger("churn_bandit")
log.addHandler(_DbtLog())
log.setLevel(logging.INFO)
log.propagate = False
