"""Dates with the day or the month first, a month's name, or a twelve-hour clock."""

import re
from contextlib import suppress
from datetime import date, datetime

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from churn_bandit.files.conventions import Readings, Spellings, distinct, settle
from churn_bandit.files.source import Source

_DAY_AND_TIME = r"^(?P<day>.*?)(?:[ T,]+(?P<time>\d\d?:\d\d.*))?$"
_NUMERIC_DAY = re.compile(r"(\d\d?)([-/. ]+)(\d\d?)\2(\d\d|\d{4})")
_PLAIN_TIME = r"^(\d\d?:\d\d(:\d\d(\.\d+)?)?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?$"
_OTHER_TIME = re.compile(r"[\d:.,]+\s*([ap]\.?m\.?)?\s*(Z|UTC|GMT|[+-][\d:]+)?", re.I)
_FORMAT_OPTIONS = ("dateformat", "timestampformat")
_ORDERS = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}


def _format(day: re.Match[str], order: str) -> str:
    year = "%Y" if len(day[4]) == 4 else "%y"
    return day[2].join(year if part == "y" else f"%{part}" for part in order)


def read_day(text: str, order: str) -> str | None:
    """Its plain spelling, if it is a whole date. Where only digits tell, they have this order."""
    with suppress(ValueError, OverflowError):
        if numeric := _NUMERIC_DAY.fullmatch(text):
            return datetime.strptime(text, _format(numeric, order)).date().isoformat()
        if re.match(r"\d{4}\D\d\d?\D\d\d?$", text):
            return date(*map(int, re.split(r"\D", text))).isoformat()
        if re.fullmatch(r"\d{8}", text):
            return date.fromisoformat(text).isoformat()
        # dateutil fills in what is missing, so a whole date is one that no default changes.
        days = {parser.parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3)}
        if len(days) == 1 and re.search("[A-Za-z]{3}", text):
            return str(days.pop()).removesuffix(" 00:00:00")
    return None


def is_dated(column: pa.ChunkedArray) -> bool:
    days = distinct(pc.struct_field(pc.extract_regex(column.drop_null()[:50], _DAY_AND_TIME), 0))
    return bool(days) and all(
        not day.isdigit() and any(read_day(day, order) for order in _ORDERS) for day in days
    )


def read_dates(source: Source, rows: pa.Table, names: list[str]) -> dict[str, pa.ChunkedArray]:
    """As timestamps or, where some value has a zone or is no date, as text."""
    formats = [value for name, value in source.options.items() if name in _FORMAT_OPTIONS]
    read, columns, times = {}, [], {}
    for name in names:
        with suppress(pa.ArrowInvalid):
            if not formats:
                read[name] = rows[name].cast(pa.timestamp("us"))
                continue
        parts = pc.extract_regex(rows[name], _DAY_AND_TIME)
        days, times[name] = pc.struct_field(parts, "day"), pc.struct_field(parts, "time")
        values = distinct(days)
        columns.append(Readings(name, days, values, _readings(values, formats)))

    def advice(value: str, orders: list[str]) -> str:
        day = _NUMERIC_DAY.fullmatch(value)
        choices = (f"'{_format(day, one)}' if {_ORDERS[one]} is first" for one in orders if day)
        fix = f"set {source.option('dateformat')} to {', or '.join(choices)}"
        return f"could be read in more than one order: {fix}"

    for name, days in settle(source, rows, columns, advice).items():
        moments = pc.binary_join_element_wise(days, _plain_times(times[name]), " ")
        read[name] = pc.coalesce(pc.utf8_rtrim_whitespace(moments), rows[name])
    return read


def _readings(days: list[str], formats: list[str]) -> dict[str, Spellings]:
    if formats:
        return {"given": [_as_given(day, formats) for day in days]}
    readings = {order: [read_day(day, order) for day in days] for order in _ORDERS}
    too_late = str(date.today().year + 2)
    if any(
        _NUMERIC_DAY.fullmatch(day) and (read or too_late) >= too_late
        for day, read in zip(days, readings["ymd"], strict=True)
    ):
        del readings["ymd"]  # It would put 31/12/24 in 2031.
    return readings


def _as_given(text: str, formats: list[str]) -> str | None:
    for given in formats:
        whole = given.replace("%-", "%")
        for one in (whole, re.split(r"[ T,]*%[HI]", whole)[0]):
            with suppress(ValueError):
                return str(datetime.strptime(text, one)).removesuffix(" 00:00:00")
    return None if _NUMERIC_DAY.fullmatch(text) else read_day(text, "ymd")


def _plain_times(times: pa.ChunkedArray) -> pa.ChunkedArray:
    def respelt(text: str) -> str | None:
        with suppress(ValueError, OverflowError):
            if _OTHER_TIME.fullmatch(text):
                return parser.parse(text).timetz().isoformat()
        return None

    is_plain = pc.match_substring_regex(times, _PLAIN_TIME)
    others = distinct(times.filter(pc.invert(is_plain)))
    places = pc.index_in(times, pa.array(others, pa.string()))
    return pc.if_else(is_plain, times, pa.array(map(respelt, others), pa.string()).take(places))
