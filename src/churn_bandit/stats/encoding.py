"""Turn a table of raw features into a well-scaled numeric matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from churn_bandit.stats.arrays import Floats

# Marks a feature among the other columns of a warehouse table.
FEATURE_PREFIX = "feature__"
MAX_LEVELS = 20
MIN_LEVEL_ROWS = 10
MIN_LEVEL_SHARE = 0.002
MIN_NUMERIC_SHARE = 0.95
_KNOT_QUANTILES = np.linspace(0.005, 0.995, 199)


def feature_names(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns if name.startswith(FEATURE_PREFIX)]


def display_name(feature: str) -> str:
    return feature.removeprefix(FEATURE_PREFIX)


def never_empty(matrix: Floats) -> Floats:
    """scikit-learn needs a column even when no feature varies."""
    return matrix if matrix.shape[1] else np.zeros((len(matrix), 1))


def _numbers(values: pd.Series) -> Floats:
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers.clip(-1e100, 1e100), np.nan)


@dataclass(frozen=True)
class Curve:
    """A number, mapped through a monotone curve that is flat beyond what training saw."""

    feature: str
    knots: Floats
    scores: Floats

    @property
    def name(self) -> str:
        return display_name(self.feature)

    def __call__(self, values: pd.Series) -> Floats:
        return np.nan_to_num(np.interp(_numbers(values), self.knots, self.scores))


@dataclass(frozen=True)
class Indicator:
    """One level of a category or, with no level, a missing number."""

    feature: str
    level: str | None
    share: float
    only_other: str | None = None  # Of a category with two levels.

    @property
    def name(self) -> str:
        return f"{display_name(self.feature)} is {self.level or 'missing'}"

    def __call__(self, values: pd.Series) -> Floats:
        if self.level is None:
            matches = np.isnan(_numbers(values))
        else:
            matches = (_labels(values) == self.level).to_numpy()
        return 2.0 * (matches - self.share)


def _labels(values: pd.Series) -> pd.Series:
    return values.astype("string").fillna("").str.strip().astype(object)


def is_numeric(values: pd.Series) -> bool:
    """Numbers count as numbers even when a few cells say "n/a"."""
    if pd.api.types.is_numeric_dtype(values):
        return True
    present = values.dropna().head(5000)
    return len(present) > 0 and bool(np.isfinite(_numbers(present)).mean() >= MIN_NUMERIC_SHARE)


def _numeric_columns(feature: str, values: pd.Series) -> list[Curve | Indicator]:
    numbers = _numbers(values)
    known = np.sort(numbers[~np.isnan(numbers)])
    columns: list[Curve | Indicator] = []
    if MIN_LEVEL_ROWS <= len(known) <= len(numbers) - MIN_LEVEL_ROWS:
        columns.append(Indicator(feature, None, 1 - len(known) / len(numbers)))
    knots = np.unique(
        np.quantile(known, _KNOT_QUANTILES, method="nearest") if len(known) else known
    )
    if len(knots) < 2:
        return columns
    scores = (knots - knots[0]) / (knots[-1] - knots[0])
    if len(knots) == 2:
        centred = scores - np.interp(known, knots, scores).mean()
        return [Curve(feature, knots, 2 * centred), *columns]
    if abs(stats.skew(np.interp(known, knots, scores))) > 1:
        # Ranks tame a long tail; a symmetric feature keeps its own spacing.
        ranks = np.searchsorted(known, knots, "left") + np.searchsorted(known, knots, "right")
        scores = special.ndtri(ranks / (2 * len(known)))
    scored = np.interp(known, knots, scores)
    return [Curve(feature, knots, (scores - scored.mean()) / scored.std()), *columns]


def _category_columns(
    feature: str, values: pd.Series, customers: ArrayLike
) -> list[Curve | Indicator]:
    counts = _labels(values).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    # Levels are named in the report, so one that singles out a few customers must not count.
    holders = pd.Series(np.asarray(customers)).groupby(_labels(values).to_numpy()).nunique()
    is_shared = holders[counts.index] >= MIN_LEVEL_ROWS
    is_common = is_shared & (counts >= MIN_LEVEL_SHARE * len(values))
    other = None
    if 0 < len(counts) <= 2:  # The commoner level needs no column.
        other = str(counts.index[0]) if is_common.iloc[0] else None
        is_common.iloc[0] = False
    return [
        Indicator(feature, str(level), rows / len(values), other)
        for level, rows in counts[is_common].head(MAX_LEVELS).items()
    ]


@dataclass(frozen=True)
class Encoder:
    """Centred columns of about unit spread. Missing values and unseen levels never fail."""

    columns: list[Curve | Indicator]

    @classmethod
    def fit(cls, features: pd.DataFrame, customers: ArrayLike | None = None) -> Self:
        """Without `customers`, each row is one."""
        customers = np.arange(len(features)) if customers is None else customers
        columns: list[Curve | Indicator] = []
        for feature in sorted(features.columns):
            values = features[feature]
            if is_numeric(values):
                columns += _numeric_columns(feature, values)
            else:
                columns += _category_columns(feature, values, customers)
        return cls(columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def transform(self, features: pd.DataFrame) -> Floats:
        # Stored by column, which trees read three times as fast.
        matrix = np.empty((len(features), len(self.columns)), order="F")
        for index, column in enumerate(self.columns):
            matrix[:, index] = column(features[column.feature])
        return matrix
