"""Loads the inputs that are CSV files into DuckDB, each as a table of its own."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa

from churn_bandit.errors import ChurnError
from churn_bandit.files.reading import OPTIONS, read_files
from churn_bandit.files.source import Source, column_key
from churn_bandit.warehouse.settings import Settings
from churn_bandit.warehouse.tables import INTEGER, TEXT, Frames, Relation, Stopped, log, step


def load(session: Any, files: str) -> dict[str, int]:
    """`files` is what the macro churn_files_to_load returns. Returns each input's rows."""
    try:
        return {file["source"]["input"]: _load(session, **file) for file in json.loads(files)}
    except ChurnError as error:
        raise Stopped(error) from None


def _load(session: Any, source: dict[str, Any], schema: str, table: str, stamp: str) -> int:
    for name in sorted(set(source["options"]) - set(OPTIONS)):
        log.info("churn_csv_options.%s.%s has no effect", source["input"], name)
    parts = _alike(read_files(Source(**source)))
    for index, part in enumerate(parts):
        session.register(f"churn_part_{index}", part)
    selects = " union all by name ".join(f"from churn_part_{index}" for index in range(len(parts)))
    session.execute(f"create schema if not exists {schema}")
    session.execute(f"create or replace table {table} as {selects}")
    session.execute(f"comment on table {table} is '{stamp}'")
    for index in range(len(parts)):
        session.unregister(f"churn_part_{index}")
    return sum(map(len, parts))


def _alike(parts: list[pa.Table]) -> list[pa.Table]:
    """Later files take the first one's spelling of each column."""
    spellings = {column_key(name): name for part in parts[::-1] for name in part.column_names}
    return parts[:1] + [
        part.rename_columns([spellings[column_key(name)] for name in part.column_names])
        for part in parts[1:]
    ]


def load_files(session: Any, settings: Relation) -> pa.RecordBatchReader:
    @step(input=TEXT, row_count=INTEGER)
    def count(settings: Settings) -> Frames:
        yield pd.DataFrame(load(session, settings.files).items(), columns=["input", "row_count"])

    return count(settings)
