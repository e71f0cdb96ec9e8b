"""Moves tables between the warehouse and Python. Nothing else knows how they travel.

A dbt model is one table, but a fit yields several. A step returns them stacked, told apart by a
`part` column, and a SQL model in front of each gives it its own name and columns.
"""

import functools
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ParamSpec, Protocol

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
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

    def to_arrow_table(self) -> pa.Table: ...


def read(
    relation: Relation, order_by: Iterable[str] = (), columns: Iterable[str] = ()
) -> pd.DataFrame:
    """Sorted here, because a warehouse promises neither a row order nor a collation."""
    table = (relation.select(*columns) if columns else relation).to_arrow_table()
    if keys := [(name, "ascending") for name in order_by]:
        table = table.sort_by(keys)
    return table.to_pandas(date_as_object=False)


def read_batches(relation: Relation, order_by: str) -> Iterator[pd.DataFrame]:
    table = relation.to_arrow_table()
    order = pc.sort_indices(table[order_by])
    for start in range(0, len(table), _BATCH_ROWS):
        yield table.take(order[start : start + _BATCH_ROWS]).to_pandas(date_as_object=False)


def intervals(*names: str) -> dict[str, Any]:
    """The columns of estimates that come with a lower and an upper end."""
    return {name + end: NUMBER for name in names for end in ("", "_lower", "_upper")}


def feature_names(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns if name.startswith(FEATURE_PREFIX)]


def step(**columns: Any) -> Callable[[Callable[Arguments, Parts]], Callable[Arguments, pa.Table]]:
    """Stack the parts that a function yields into one table with these columns."""
    schema = pa.schema({"part": TEXT, "problem": TEXT, **columns})

    def decorate(function: Callable[Arguments, Parts]) -> Callable[Arguments, pa.Table]:
        @functools.wraps(function)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> pa.Table:
            with _one_at_a_time, threadpool_limits(1, "blas"):
                try:
                    parts = [_to_arrow(*part, schema) for part in function(*args, **kwargs)]
                except ChurnError as error:
                    # dbt would bury an exception's message in a stack trace.
                    return _to_arrow("problem", pd.DataFrame({"problem": [str(error)]}), schema)
            return pa.concat_tables(parts or [schema.empty_table()])

        return run

    return decorate


def _to_arrow(part: str, frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    frame = frame.assign(part=part)
    nulls = {
        kind: pa.nulls(len(frame), kind) for kind in set(schema.types)
    }  # Shared, to save memory.
    arrays = [
        pa.array(frame[field.name], from_pandas=True).cast(field.type)
        if field.name in frame and frame[field.name].notna().any()
        else nulls[field.type]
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
