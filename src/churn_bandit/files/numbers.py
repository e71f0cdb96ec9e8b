"""Numbers with a decimal comma, grouped digits, a currency or a per cent sign."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from churn_bandit.files.conventions import Readings, distinct, refusal, settle
from churn_bandit.files.source import Source, column_key

_CODES = (
    "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|SGD|HKD|KRW|"
    "TRY|RUB|ILS|AED|SAR|IDR|MYR|THB|PHP|VND|TWD|NGN|EGP|ARS|CLP|COP|UAH"
)
_CURRENCY = rf"[A-Z]{{0,3}}[$€£¥₹₩₽₺₪]|{_CODES}|kr\.?|zł|Kč"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?\s*(?:{_CURRENCY})?\s*[-+(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)"
    rf"(?P<power>[eE][-+]?\d\d?)?(?P<after>[-)]?\s*(?:%|{_CURRENCY})?\s*[-)]?)"
)
# Indian groups have two digits, but for the last.
_DIGITS = {
    ".": re.compile(r"([1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3}|\d*)(\.\d*)?"),
    ",": re.compile(r"([1-9]\d{0,2}([.' ]\d{3})+|\d*)(,\d*)?"),
}
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_COULD_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_PLAIN_FORMS = str.maketrans("\u2212\u2019", "-'")


def read_number(text: str, mark: str) -> str | None:
    """Its plain spelling, if it is a number with this decimal mark."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_FORMS)
    text = re.sub(rf"^({_CURRENCY}) *-$", r"\1 0", text)  # An accountant's zero.
    parts = _DRESSED.fullmatch(re.sub(rf"(?<=\d)[{mark}]-+", "", text))  # 5,- has no cents.
    if not parts or not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
    number, dress = Decimal(digits + (parts["power"] or "")), parts["before"] + parts["after"]
    number *= (-1 if re.search(r"-|\(.*\)", dress) else 1) * Decimal("0.01" if "%" in dress else 1)
    return f"{number:f}"


def read_numbers(
    source: Source, rows: pa.Table, names: list[str], delimiter: str, currencies: set[str]
) -> dict[str, pa.ChunkedArray]:
    """As numbers or, where some value is none, as text in which the others are plain.

    `currencies` gathers the signs seen, over all the files of an input.
    """
    marks = _marks(source)
    plain, columns = {}, []
    for name in names:
        column = rows[name]
        decimals = column.filter(pc.match_substring(column, "."))
        proofs = decimals.filter(pc.invert(pc.match_substring_regex(decimals, _COULD_BE_THOUSANDS)))
        if "." in marks and (len(proofs) or not len(decimals)):
            with suppress(pa.ArrowInvalid):
                plain[name] = column.cast(pa.float64())
                # All that the other columns need of it. An attribute may be a version number.
                column = proofs[: int(column_key(name) in source.kinds)]
        values = distinct(column)
        readings = {mark: [read_number(value, mark) for value in values] for mark in marks}
        read = Readings(name, column, values, readings)
        is_text = 2 * readings[read.fitting[0]].count(None) > len(values)
        if (
            name in plain
            or not is_text
            or source.kinds.get(column_key(name)) in ("number", "money")
        ):
            columns.append(read)
    _refuse_several_currencies(source, rows, columns, currencies)

    def presumed(read: Readings) -> str | None:
        """Between commas, 1.250 is how every program writes one and a quarter, as is $1.25."""
        is_bare = all(re.fullmatch(r"[^,€]*|\W*[$£].*", one) for one in read.values)
        return "." if delimiter == "," and is_bare else None

    advice = (
        "could have a decimal mark or one for thousands: set "
        f"{source.option('decimal_separator')} to '.' or ','"
    )
    settled = settle(source, rows, columns, lambda *_: advice, presumed)
    return plain | {
        name: column.cast(pa.float64())
        if column.null_count == rows[name].null_count
        else pc.coalesce(column, rows[name])
        for name, column in settled.items()
        if name not in plain
    }


def _marks(source: Source) -> list[str]:
    thousands = source.options.get("thousands")
    given = source.options.get("decimal_separator", {".": ",", ",": "."}.get(thousands or ""))
    if given not in (None, *_DIGITS):
        raise source.error(f"the decimal mark cannot be {given!r}: set it to '.' or ','")
    return [given] if given else list(_DIGITS)


def _refuse_several_currencies(
    source: Source, rows: pa.Table, columns: list[Readings], seen: set[str]
) -> None:
    for read in columns:
        for value, number in zip(read.values, read.by_convention[read.fitting[0]], strict=True):
            if number and (sign := re.search(_CURRENCY, value)):
                seen.add(_SIGNS.get(sign[0], sign[0]))
                if len(seen) > 1:
                    why = f"makes two currencies, {' and '.join(sorted(seen))}: convert all to one"
                    raise refusal(source, rows, read, value, why)
