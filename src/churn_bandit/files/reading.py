"""From a path to a table whose values SQL can read."""

import csv
import glob
import os
import re
from dataclasses import replace
from itertools import permutations

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from churn_bandit.errors import ChurnError
from churn_bandit.files.dates import is_dated, read_dates
from churn_bandit.files.layout import Layout
from churn_bandit.files.numbers import read_numbers
from churn_bandit.files.rows import read_rows
from churn_bandit.files.source import LINE, Source, column_key

OPTIONS = [
    *("dateformat", "timestampformat", "decimal_separator", "thousands", "nullstr"),
    *("encoding", "skip", "delim", "sep", "quote", "escape"),
]
_UNKNOWN = pa.array(
    [*("null", "\\n", "na", "n/a", "#n/a", "nan", "nat", "none", "-", "\u2013", "\u2014")]
    + [f"0000-00-00{time}" for time in ("", " 00:00:00")]
)
# Consent is a boolean, and "none" or "-" may well mean no.
_UNKNOWN_BOOLEAN = _UNKNOWN[:3]


def read_files(source: Source) -> list[pa.Table]:
    """A table for each file that the path matches."""
    pattern = os.path.expanduser(source.path)
    paths = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not paths:
        raise source.error(f"there is no such file: correct churn_inputs.{source.input}")
    currencies: set[str] = set()
    tables = [_read_or_refuse(replace(source, path=path), currencies) for path in paths]
    _refuse_other_headers(source, dict(zip(paths, tables, strict=True)))
    return tables


def _refuse_other_headers(source: Source, tables: dict[str, pa.Table]) -> None:
    """An export may lack a detail, but not what identifies or bars a row, or has another name."""
    headers = {
        path: {column_key(name): name for name in table.column_names}
        for path, table in tables.items()
    }
    for (path, own), (other_path, other) in permutations(headers.items(), 2):
        for key in sorted((other.keys() - own.keys()) & source.kinds.keys()):
            if (
                key in source.required
                or source.kinds[key] == "boolean"
                or own.keys() - other.keys()
            ):
                raise replace(source, path=path).error(
                    f"the header lacks {other[key]}, which {other_path} has: "
                    "give it the same name in every file"
                )


def _read_or_refuse(source: Source, currencies: set[str]) -> pa.Table:
    try:
        return _read(source, currencies)
    except ChurnError:
        raise
    except (UnicodeError, LookupError) as error:
        fix = f"save it as UTF-8, or set {source.option('encoding')}"
        raise source.error(f"the text cannot be decoded ({error}): {fix}") from None
    except (pa.ArrowInvalid, OSError, csv.Error, duckdb.Error) as error:
        cause = str(error).splitlines()[0]
        raise source.error(f"the rows cannot be read ({cause}): save it again as CSV") from None
    except (TypeError, ValueError, re.error) as error:
        if not source.options:
            raise
        fix = f"correct churn_csv_options.{source.input}"
        raise source.error(f"the options {source.options} do not work ({error}): {fix}") from None


def _read(source: Source, currencies: set[str]) -> pa.Table:
    """A column that is not used keeps only its name. A value that cannot be read stays as it is."""
    layout = Layout.of(source)
    rows = read_rows(source, layout)
    kinds = source.kinds_of(rows.column_names[:-1])

    def of_kind(*wanted: str | None) -> list[str]:
        return [name for name, kind in kinds.items() if kind in wanted]

    def known(name: str) -> pa.ChunkedArray:
        unknown = _UNKNOWN_BOOLEAN if kinds[name] == "boolean" else _UNKNOWN
        return pc.if_else(pc.is_in(pc.utf8_lower(rows[name]), unknown), None, rows[name])

    numbers = of_kind("number", "money", "feature", "attribute")
    dates = of_kind("timestamp", "date")
    valued = pa.table({name: known(name) for name in numbers + dates} | {LINE: rows[LINE]})
    dated = [name for name in of_kind("attribute") if is_dated(valued[name])]
    numbers = [name for name in numbers if name not in dated]
    columns = {
        **{name: rows[name] for name in rows.column_names},
        **{name: pa.nulls(len(rows), pa.string()) for name in of_kind(None)},
        **{name: pa.nulls(len(rows), pa.date32()) for name in dated},
        **{name: known(name) for name in of_kind("boolean")},
        **read_numbers(source, valued, numbers, layout.delimiter, currencies),
        **read_dates(source, valued, dates),
    }
    return pa.table(columns)
