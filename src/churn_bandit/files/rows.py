"""A file's rows as text, each with its line, or the first line that is no row."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from churn_bandit.files.layout import Layout, open_bytes
from churn_bandit.files.source import LINE, Source, column_key
from churn_bandit.stats.arrays import Integers, Mask

_BLOCK_BYTES = 16 << 20
_TOTAL = r"(grand |sub)?totals?|sum"


def read_rows(source: Source, layout: Layout) -> pa.Table:
    """The named columns, trimmed, with null for an empty cell; then LINE."""
    cells, misfits = _parse(source, layout)
    breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in cells.columns)
    lines, misfit_lines = _lines(np.asarray(breaks), [one.number for one in misfits], layout)
    _refuse_open_quotes(source, layout, cells.filter(breaks > 0), lines[breaks > 0])
    for row, line in zip(misfits, misfit_lines, strict=True):
        if row.text.strip(f" \t\xa0\x1a{layout.delimiter}{layout.quote}"):
            raise source.error(
                f"line {line} has {row.actual_columns} cells where the header has "
                f"{row.expected_columns}: put quotes around a cell that holds "
                f"{layout.delimiter!r}, remove a line that is no row, or keep exports with "
                "different headers in separate files"
            )

    trimmed = [pc.utf8_trim_whitespace(column) for column in cells.columns]
    is_filled = np.any([pc.not_equal(column, "").to_numpy() for column in trimmed], axis=0)
    is_row = is_filled & ~_is_header(source, layout, trimmed, lines)
    if is_row.any() and re.fullmatch(
        rf"({_TOTAL})\W*", trimmed[0][last := np.flatnonzero(is_row)[-1]].as_py(), re.I
    ):
        raise source.error(f"line {lines[last]} looks like a spreadsheet's sum: remove it")

    given = source.options.get("nullstr", [])
    missing = pa.array(["", *map(str, given if isinstance(given, list) else [given])])
    named: dict[str, tuple[str, pa.ChunkedArray]] = {}
    for name, column in zip(layout.names, trimmed, strict=True):
        if name.lower() in named and column_key(name) in source.kinds:
            raise source.error(f"line {layout.header_line} names {name} twice: remove one column")
        if name:
            named[name.lower()] = name, pc.if_else(pc.is_in(column, missing), None, column)
    return pa.table({**dict(named.values()), LINE: lines}).filter(is_row)


def _parse(source: Source, layout: Layout) -> tuple[pa.Table, list[csv.InvalidRow]]:
    misfits: list[csv.InvalidRow] = []
    places = [str(place) for place in range(len(layout.names))]

    def note(row: csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    with open_bytes(source.path) as content:
        cells = csv.read_csv(
            content,
            csv.ReadOptions(
                use_threads=False,  # or a misfit has no number
                block_size=_BLOCK_BYTES,
                skip_rows=layout.header_line - 1,
                column_names=places,
                encoding=layout.encoding,
            ),
            csv.ParseOptions(
                delimiter=layout.delimiter,
                quote_char=layout.quote or False,
                escape_char=layout.escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    if misfits and misfits[0].number == layout.header_line:  # It differs by a last delimiter.
        misfits[0] = misfits[0]._replace(text="")
    return cells, misfits


def _lines(breaks: Integers, misfits: list[int], layout: Layout) -> tuple[Integers, Integers]:
    """Where each row and each misfit starts. Arrow counts a row as one line, whatever it holds."""
    is_row = np.ones(len(breaks) + len(misfits), bool)
    is_row[np.array(misfits, int) - layout.header_line] = False
    heights = np.ones(len(is_row), int)
    heights[is_row] += breaks
    lines = layout.header_line + heights.cumsum() - heights
    return lines[is_row], lines[~is_row]


def _refuse_open_quotes(source: Source, layout: Layout, tall: pa.Table, lines: Integers) -> None:
    """A quote that is never closed makes one cell of the rows below it."""
    for column in tall.columns:
        for cell, line in zip(column.to_pylist(), lines, strict=True):
            below = [one for one in cell.splitlines()[1:3] if one.strip()]
            if below and below[0].count(layout.delimiter) >= len(layout.names) - 1:
                widths = {one.count(layout.delimiter) + 1 for one in below}
                if widths == {len(layout.names)} or cell.endswith("\n"):
                    raise source.error(f"line {line} has a quote mark that is not closed")


def _is_header(
    source: Source, layout: Layout, columns: list[pa.ChunkedArray], lines: Integers
) -> Mask:
    """Appended exports repeat the header. Under another one, the cells would mean other things."""
    keys = [column_key(name) if name else "" for name in layout.names]
    place = next(place for place, key in enumerate(keys) if key)
    spellings = "|".join(r"[\W_]*".join(map(re.escape, key)) for key in keys if key)
    is_header = pc.match_substring_regex(columns[place], rf"(?i)^\W*({spellings})\W*$").to_numpy()
    is_header = is_header | (lines == layout.header_line)
    for row in np.flatnonzero(is_header & (lines > layout.header_line)):
        cells = [column_key(cell) for column in columns for cell in [column[row].as_py()]]
        if cells != keys and len(set(cells) & set(keys) - {""}) > 1:
            raise source.error(
                f"line {lines[row]} is a second header, with other columns: keep each export in a "
                "file of its own, and name them all with a pattern such as events_*.csv"
            )
        is_header[row] = cells == keys
    return np.asarray(is_header)
