"""Features, and cuts on their encoded columns, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from churn_bandit.stats.encoding import Curve, Encoder, Indicator, display_name

# An obscure feature is used only where plain ones explain less than this share of what it does.
PLAIN_ENOUGH = 0.5


@dataclass(frozen=True)
class Label:
    """A row of `churn_feature_labels`."""

    label: str
    when_missing: str = ""
    is_count: bool = False
    is_obscure: bool = False
    grows: bool = False

    @property
    def missing(self) -> str:
        return self.when_missing or f"{self.label} unknown"


class Cut(NamedTuple):
    """One side of a threshold on an encoded column."""

    column: Curve | Indicator
    score: float
    is_above: bool


class Labels(dict[str, Label]):
    @classmethod
    def from_frame(cls, rows: pd.DataFrame) -> Self:
        by_name = rows.set_index("feature").to_dict("index")
        return cls({name: Label(**row) for name, row in by_name.items()})

    def of(self, column: Curve | Indicator) -> Label:
        name = display_name(column.feature)
        return self.get(name, Label(name.replace("_", " ")))

    def name(self, column: Curve | Indicator) -> str:
        if isinstance(column, Curve):
            return self.of(column).label
        return _levels(self.of(column), [column], [])

    def describe(self, cuts: Sequence[Cut], encoder: Encoder) -> str:
        """Those who are on the given side of every cut, with one condition per feature."""
        features = dict.fromkeys(cut.column.feature for cut in cuts)
        return " and ".join(
            self._condition([cut for cut in cuts if cut.column.feature == feature], encoder)
            for feature in features
        )

    def _condition(self, cuts: list[Cut], encoder: Encoder) -> str:
        label, flags = self.of(cuts[0].column), {True: list[Indicator](), False: []}
        curve, low, high = None, -np.inf, np.inf
        for column, score, is_above in cuts:
            if isinstance(column, Indicator):
                flags[is_above].append(column)
            else:
                curve = column
                low, high = (max(low, score), high) if is_above else (low, min(high, score))
        if curve is None or flags[True]:
            return _levels(label, flags[True], flags[False])
        # A missing number is encoded as 0, so it falls on one side of each cut.
        may_be_missing = sum(one.feature == curve.feature for one in encoder.columns) > 1
        has_missing = may_be_missing and not flags[False] and low < 0 <= high
        amount = _range(curve, low, high, label.is_count)
        words = f"{amount} {label.label}" if label.is_count else f"{label.label} is {amount}"
        return f"{words} (or {label.missing})" if has_missing else words


def _levels(label: Label, held: list[Indicator], lacked: list[Indicator]) -> str:
    if held:
        return _level(label, held[0].level)
    if lacked[0].only_other is not None:
        return _level(label, lacked[0].only_other)
    levels = [indicator.level or "unknown" for indicator in lacked]
    if len(levels) > 1:
        return f"{label.label} is neither {' nor '.join(levels)}"
    return f"{label.label} is not {levels[0]}" if lacked[0].level else f"{label.label} is known"


def _level(label: Label, level: str | None) -> str:
    return f"{label.label} is {level}" if level else label.missing


def _range(curve: Curve, low: float, high: float, is_count: bool) -> str:
    """Above one score and up to another, in the feature's own units."""
    if not is_count and np.array_equal(curve.knots, [0, 1]):
        return "yes" if np.isfinite(low) else "no"
    if np.array_equal(curve.knots, curve.knots.round()):
        first, last = np.floor(np.interp([low, high], curve.scores, curve.knots) + 1e-6).astype(int)
        if np.isinf(high):
            return f"{first + 1} or more"
        if np.isinf(low):
            at_most = f"{last} or fewer" if is_count else f"at most {last}"
            return "0" if last == 0 == curve.knots[0] else at_most
        return f"{first + 1} to {last}" if first + 1 < last else str(last)
    if np.isinf(high):
        return f"over {_rounded(curve, low)}"
    if np.isinf(low):
        return f"at most {_rounded(curve, high)}"
    return f"{_rounded(curve, low)} to {_rounded(curve, high)}"


def _rounded(curve: Curve, score: float) -> str:
    """With the fewest digits that leave the cut between the same two knots."""
    index = int(np.clip(np.searchsorted(curve.scores, score, "right"), 1, len(curve.knots) - 1))
    below, above = curve.knots[index - 1 : index + 1]
    for digits in range(1, 17):
        shown = np.format_float_positional((below + above) / 2, digits, fractional=False, trim="-")
        if below <= float(shown) < above:
            break
    return shown
