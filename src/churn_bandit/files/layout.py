"""A file's encoding, header and delimiter."""

import codecs
import csv
import io
import re
import tempfile
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Self

import chardet
import duckdb
import pyarrow as pa

from churn_bandit.files.source import Source, column_key

# Other code pages cannot be told from Windows-1252 by a few names.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_LINES, TITLE_LINES = 2000, 50

csv.field_size_limit(2**30)


def open_bytes(path: str) -> io.BufferedReader:
    return io.BufferedReader(pa.input_stream(path))  # It unpacks a .gz.


@dataclass(frozen=True)
class Layout:
    encoding: str
    header_line: int
    delimiter: str
    quote: str
    escape: str | None
    names: list[str]

    @classmethod
    def of(cls, source: Source) -> Self:
        options, encoding = source.options, _encoding(source)
        with io.TextIOWrapper(open_bytes(source.path), encoding) as text:
            lines = list(islice(text, _SAMPLE_LINES))
        if not re.search(r"\w", "".join(lines[int(options.get("skip", 0)) :])):
            raise source.error("the file is empty: fill it, or correct churn_inputs")
        skip = int(options["skip"]) if "skip" in options else _lines_above_header(lines, source)
        sample = [line for line in lines[skip:] if line.strip()]
        delimiter, quote, escape = _dialect(sample)
        delimiter = options.get("delim", options.get("sep", delimiter)).replace("\\t", "\t")
        quote, escape = options.get("quote", quote), options.get("escape", escape)
        rows = csv.reader(
            sample, delimiter=delimiter, quotechar=quote or None, skipinitialspace=True
        )
        header, first = ([cell.strip() for cell in next(rows, [])] for _ in range(2))
        # Some exports end the header with a delimiter, and some the rows.
        if first and not any(header[len(first) :] + first[len(header) :]):
            header = [*header, *[""] * len(first)][: len(first)]
        escape = None if escape == quote else escape
        return cls(encoding, skip + 1, delimiter, quote, escape, header)


def _encoding(source: Source) -> str:
    if "encoding" in source.options:
        return codecs.lookup(source.options["encoding"]).name
    with open_bytes(source.path) as lines:
        beyond_ascii = (line for line in lines if not line.isascii() or 0 in line)
        telling = b"".join(islice(beyond_ascii, _SAMPLE_LINES))
    encoding = chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise source.error("the content is not text: save it as CSV")
    return encoding


def _lines_above_header(lines: list[str], source: Source) -> int:
    """The header is the first line that names our columns or, failing that, the widest."""
    cells = {
        index: {column_key(cell.strip()) for cell in re.split(r"[,;\t|]", line)} - {""}
        for index, line in enumerate(lines[:TITLE_LINES])
        if re.search(r"\w", line)
    }
    known = {index: own & source.kinds.keys() for index, own in cells.items()}
    for index, below in pairwise([*known, -1]):
        # A title may name a column too, as in "Sorted by, Customer ID".
        if source.required and set(source.required) <= known[index]:
            return below if known.get(below, set()) > known[index] else index
    return max(known, key=lambda index: (len(known[index]), min(len(cells[index]), 3)), default=0)


def _dialect(lines: list[str]) -> tuple[str, str, str | None]:
    with tempfile.TemporaryDirectory() as folder, closing(duckdb.connect()) as sniffer:
        (sample := Path(folder, "sample.csv")).write_text("".join(lines), "utf-8")
        [(delimiter, quote, escape)] = sniffer.execute(
            "select Delimiter, Quote, Escape from "
            "sniff_csv(?, skip = 0, header = true, all_varchar = true, ignore_errors = true)",
            [str(sample)],
        ).fetchall()
    # Double quotes may first appear below the sample, and a few apostrophes are no quote marks.
    is_usual = 2 * sum(quote in line for line in lines) > len(lines)
    return delimiter, quote if is_usual else '"', escape if escape == "\\" else None
