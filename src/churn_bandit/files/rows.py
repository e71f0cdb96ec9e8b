"""A file's rows as text, each with its line, or the first line that is no row."""

import io
import re
from csv import Error as CsvError
from csv import reader
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from churn_bandit.files.layout import TITLE_LINES, Layout, open_bytes
from churn_bandit.files.source import LINE, Source, column_key
from churn_bandit.stats.arrays import Integers, Mask

_BLOCK_BYTES = 16 << 20
_TOTAL = r"(grand |sub)?totals?|sum"


def read_rows(source: Source, layout: Layout) -> pa.Table:
    """The named columns, trimmed, with null for an empty cell; then LINE."""
    cells, misfits = _parse(source, layout)
    breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in cells.columns)
    lines, misfit_lines = _lines(np.asarray(breaks), [one.number for one in misfits], layout)
    if np.any(breaks) and (line := _open_quote(source, layout)):
        raise source.error(
            f"line {line} has a quote mark that is not closed on it: remove the mark"
        )
    for row, line in zip(misfits, misfit_lines, strict=True):
        if row.text.strip(f" \t\xa0\x1a{layout.delimiter}{layout.quote}"):
            raise source.error(
                f"line {line} has {row.actual_columns} cells where the header has "
                f"{row.expected_columns}: put quotes around a cell that holds "
                f"{layout.delimiter!r}, remove a line that is no row, or keep exports with "
                "different headers in separate files"
            )

    trimmed = [_trimmed(column, layout.quote) for column in cells.columns]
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


def _trimmed(column: pa.ChunkedArray, quote: str) -> pa.ChunkedArray:
    """After a space, Arrow takes a quote mark for text."""
    if quote and pc.any(pc.starts_with(column, " ")).as_py():
        mark = re.escape(quote)
        column = pc.replace_substring_regex(column, rf"^ +{mark}(.*){mark} *$", r"\1")
    return pc.utf8_trim_whitespace(column)


def _open_quote(source: Source, layout: Layout) -> int | None:
    """The first line on which a quote swallows the next. Arrow lets that pass."""
    with io.TextIOWrapper(open_bytes(source.path), layout.encoding) as text:
        rows = reader(
            islice(text, layout.header_line - 1, None),
            delimiter=layout.delimiter,
            quotechar=layout.quote,
            escapechar=layout.escape,
            strict=True,
        )
        while True:
            before = rows.line_num
            try:
                is_open = any(_holds_rows(*cell, layout) for cell in enumerate(next(rows)))
            except CsvError as error:
                is_open = rows.line_num > before + 1 or "end of data" in str(error)
            except StopIteration:
                return None
            if is_open:
                return layout.header_line + before


def _holds_rows(place: int, cell: str, layout: Layout) -> bool:
    """Two stray marks, for ditto or inches, make a proper cell of all the rows between them."""
    without_prose = cell.replace(f"{layout.delimiter} ", "")
    *above, last = (line.count(layout.delimiter) for line in without_prose.split("\n"))
    whole = len(layout.names) - 1
    return above[:1] == [whole - place] and set(above[1:]) <= {whole, 0} and last == place


def _is_header(
    source: Source, layout: Layout, columns: list[pa.ChunkedArray], lines: Integers
) -> Mask:
    """Appended exports repeat the header. Under another one, the cells would mean other things."""
    keys = [column_key(name) for name in layout.names]
    names, place = {*keys, *source.kinds} - {""}, keys.index(next(filter(None, keys)))
    spellings = "|".join(r"[\W_]*".join(map(re.escape, name)) for name in names)
    is_named = pc.match_substring_regex(columns[place], rf"(?i)^\W*({spellings})\W*$").to_numpy()
    is_header = lines == layout.header_line
    for row in np.flatnonzero((is_named | (lines < TITLE_LINES)) & ~is_header):
        cells = [column_key(column[row].as_py()) for column in columns]
        found = set(cells) & names
        if cells != keys and len(found) > 1 and (is_named[row] or found & set(source.required)):
            raise source.error(
                f"line {lines[row]} is a second header, with other columns: remove a title above "
                "it, or keep each export in a file of its own and name them by a pattern with *"
            )
        is_header[row] = cells == keys
    return np.asarray(is_header)
