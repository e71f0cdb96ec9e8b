"""Tells from a file's own values which convention it follows, such as day or month first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from churn_bandit.errors import ChurnError
from churn_bandit.files.source import LINE, Source

Spellings = list[str | None]


@dataclass(frozen=True)
class Readings:
    """A column's distinct values and, by convention, the plain spelling of each that fits it."""

    name: str
    column: pa.ChunkedArray
    values: list[str]
    by_convention: dict[str, Spellings]

    @cached_property
    def fitting(self) -> list[str]:
        misses = {name: read.count(None) for name, read in self.by_convention.items()}
        return [name for name, count in misses.items() if count == min(misses.values())]

    def respelt(self, convention: str) -> pa.ChunkedArray:
        """Null where a value cannot be read."""
        places = pc.index_in(self.column, pa.array(self.values, pa.string()))
        return pa.array(self.by_convention[convention], pa.string()).take(places)


def distinct(column: pa.ChunkedArray) -> list[str]:
    return list(pc.unique(column).drop_null().to_pylist())


def refusal(source: Source, rows: pa.Table, read: Readings, value: str, why: str) -> ChurnError:
    row = pc.index(read.column, value).as_py()
    return source.error(
        f"column {read.name} has the value '{rows[read.name][row]}' on line {rows[LINE][row]}, "
        f"which {why}"
    )


def settle(
    source: Source,
    rows: pa.Table,
    columns: list[Readings],
    advice: Callable[[str, list[str]], str],
    presumed: Callable[[Readings], str | None] = lambda _: None,
) -> dict[str, pa.ChunkedArray]:
    """A column's own values decide first, then the other columns', and then `presumed`."""
    settled = {}
    for read in columns:
        shared = [one for one in read.fitting if all(one in other.fitting for other in columns)]
        fitting = shared or read.fitting
        fitting = [one for one in fitting if one == presumed(read)] or fitting
        for index, value in enumerate(read.values):
            spellings = {name: own[index] for name, own in read.by_convention.items()}
            if any(spellings.values()) and not all(spellings[name] for name in fitting):
                why = "is written another way than the rest: write them all alike"
                raise refusal(source, rows, read, value, why)
            if len({spellings[name] for name in fitting}) > 1:
                raise refusal(source, rows, read, value, advice(value, fitting))
        settled[read.name] = read.respelt(fitting[0])
    return settled
