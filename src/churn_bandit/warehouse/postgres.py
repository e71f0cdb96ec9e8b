"""Moves Arrow batches to and from Postgres by COPY, over the connection that dbt opened."""

import io
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
from psycopg2.sql import Identifier
from pyarrow import csv

_BLOCK_BYTES = 16 << 20
_WRITTEN_ROWS = 50_000
# Floats then print in full, and zones as whole hours, whatever the server's settings.
_EXACT_OUTPUT = "set local extra_float_digits = 3; set local time zone 'UTC'"
# By type oid. Anything else, such as uuid or json, arrives as text.
_ARROW_TYPES = {
    16: pa.bool_(),
    20: pa.int64(),
    21: pa.int16(),
    23: pa.int32(),
    700: pa.float32(),
    701: pa.float64(),
    1082: pa.date32(),
    1114: pa.timestamp("us"),
    1184: pa.timestamp("us", "UTC"),
    1700: pa.float64(),
}


@dataclass(frozen=True)
class Query:
    """What `dbt.ref` returns. Its methods are named as on a DuckDB relation."""

    connection: Any
    sql: str

    def select(self, *columns: str) -> Query:
        return Query(self.connection, f"select {', '.join(columns)} from ({self.sql}) as selected")

    def filter(self, condition: str) -> Query:
        return Query(self.connection, f"select * from ({self.sql}) as kept where {condition}")

    def order(self, keys: str) -> Query:
        return Query(self.connection, f"select * from ({self.sql}) as ordered order by {keys}")

    def limit(self, rows: int) -> Query:
        return Query(self.connection, f"{self.sql} limit {rows}")

    def df(self) -> pd.DataFrame:
        return self.to_arrow_table().to_pandas(date_as_object=False)

    def to_arrow_table(self) -> pa.Table:
        return self.to_arrow_reader().read_all()

    def to_arrow_reader(self, batch_size: int = 1_000_000) -> pa.RecordBatchReader:
        with self.connection.cursor() as cursor:
            cursor.execute(f"select * from ({self.sql}) as described limit 0")
            schema = pa.schema(
                (column.name, _ARROW_TYPES.get(column.type_code, pa.string()))
                for column in cursor.description
            )
        return pa.RecordBatchReader.from_batches(schema, self._batches(schema, batch_size))

    def _batches(self, schema: pa.Schema, size: int) -> Iterator[pa.RecordBatch]:
        with tempfile.TemporaryFile() as spool, self.connection.cursor() as cursor:
            copy = f"copy ({self.sql}) to stdout (format csv, encoding 'UTF8')"
            cursor.copy_expert(f"{_EXACT_OUTPUT}; {copy}", spool)
            if not spool.tell():
                return
            spool.seek(0)
            for batch in csv.open_csv(
                spool,
                csv.ReadOptions(column_names=schema.names, block_size=_BLOCK_BYTES),
                csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types=schema,
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                    true_values=["t"],
                    false_values=["f"],
                ),
            ):
                yield from (batch.slice(start, size) for start in range(0, len(batch), size))


def create_table(connection: Any, name: str, rows: Any) -> None:
    """`rows` is a pandas frame, an Arrow table or reader, or a `Query`."""
    with connection.cursor() as cursor:
        if isinstance(rows, Query):
            cursor.execute(f"create table {name} as {rows.sql}")
            return
        if isinstance(rows, pd.DataFrame):
            rows = pa.Table.from_pandas(rows, preserve_index=False)
        reader = rows.to_reader(_WRITTEN_ROWS) if isinstance(rows, pa.Table) else rows
        columns = (
            f"{Identifier(field.name).as_string(connection)} {_postgres_type(field.type)}"
            for field in reader.schema
        )
        cursor.execute(f"create table {name} ({', '.join(columns)})")
        for batch in reader:
            text = io.BytesIO()
            csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
            text.seek(0)
            cursor.copy_expert(f"copy {name} from stdin (format csv, encoding 'UTF8')", text)


def _postgres_type(kind: pa.DataType) -> str:
    if pa.types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    types = [
        (pa.types.is_boolean, "boolean"),
        (pa.types.is_int32, "integer"),
        (pa.types.is_integer, "bigint"),
        (pa.types.is_floating, "double precision"),
        (pa.types.is_decimal, "numeric"),
        (pa.types.is_date, "date"),
    ]
    return next((name for matches, name in types if matches(kind)), "text")
