"""Past decisions: who could have been treated, what they got, and whether they stayed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask
from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.names import name_key

# Shares of treatments are read per period; in fewer rows a share gives away a row's own arm.
_MIN_PERIOD_ROWS = 200
UNDATED = 0
_OF_ROUNDS = ["foreseen_retention", "season", "season_sd"]
_OPTIONAL = [
    "reference_date",
    "probability",
    "arm_probabilities",
    "control_sampling_rate",
    *_OF_ROUNDS,
]


@dataclass(frozen=True)
class Decisions:
    """One row per decision. Arm 0 is control; arm k is `treatments[k - 1]`."""

    features: pd.DataFrame
    treatments: list[str]
    arm: Integers
    retained: Integers
    customer: Keys
    day: NDArray[np.int64]
    logged: Floats
    logged_by_arm: Floats  # for issued rounds; NaN elsewhere
    # Likewise: retention if untreated, as the round foresaw it; and its `churn_round_seasons`.
    foreseen_retention: Floats
    season: Floats
    season_sd: Floats
    control_sampling_rate: Floats
    arm_sampling_rate: Floats  # by arm: the share kept to bound the size of the fit

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        features: Sequence[str],
        treatments: Sequence[str] = (),
        control: str = "control",
    ) -> Self:
        """Read `treatment` and `retained`, and these where present: `customer_id`,
        `reference_date`, `probability` (of the arm received), `arm_probabilities` (as in the log),
        `foreseen_retention`, `season`, `season_sd`, `control_sampling_rate` and
        `arm_sampling_rate`.

        `treatments` adds arms that the frame does not hold.
        """
        frame = frame.reset_index(drop=True)
        names = sorted({*treatments, *frame["treatment"].unique()} - {control})
        optional = frame.reindex(columns=_OPTIONAL)
        dates = pd.to_datetime(optional["reference_date"]).fillna(pd.Timestamp(UNDATED))
        rates = frame.reindex(columns=["arm_sampling_rate"]).groupby(frame["treatment"]).max()
        return cls(
            features=frame[list(features)],
            treatments=names,
            arm=pd.Index([control, *names]).get_indexer(frame["treatment"]),
            retained=frame["retained"].to_numpy(dtype=np.intp),
            customer=noise.hash_ids(frame.get("customer_id", frame.index)),
            day=dates.to_numpy(dtype="datetime64[D]").astype(np.int64),
            logged=optional["probability"].to_numpy(dtype=float),
            logged_by_arm=_parse_chances(optional["arm_probabilities"], names),
            **{name: optional[name].to_numpy(dtype=float) for name in _OF_ROUNDS},
            control_sampling_rate=optional["control_sampling_rate"].fillna(1).to_numpy(dtype=float),
            arm_sampling_rate=rates.reindex([control, *names])
            .fillna(1)
            .to_numpy(dtype=float)[:, 0],
        )

    def __getitem__(self, keep: Mask) -> Self:
        by_row = {
            one.name: getattr(self, one.name)[keep]
            for one in fields(self)
            if one.name not in ("treatments", "arm_sampling_rate")
        }
        return replace(self, **by_row)

    def __len__(self) -> int:
        return len(self.arm)

    @property
    def arms(self) -> int:
        return len(self.treatments) + 1

    @property
    def is_issued(self) -> Mask:
        return ~np.isnan(self.logged_by_arm[:, 0])

    @cached_property
    def received(self) -> Floats:
        """Rows by arms: 1 for the arm received."""
        return np.eye(self.arms)[self.arm]

    @cached_property
    def sampling_rate(self) -> Floats:
        """Rows by arms: the chance that the row would be here, had it got that arm."""
        rates = np.tile(self.arm_sampling_rate, (len(self), 1))
        rates[:, 0] *= self.control_sampling_rate
        return rates

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.features, self.customer)

    @cached_property
    def matrix(self) -> Floats:
        return self.encoder.transform(self.features)

    @cached_property
    def period(self) -> Integers:
        """A campaign day is a period of its own; thin days are merged with the next ones."""
        _, day_index, rows = np.unique(self.day, return_inverse=True, return_counts=True)
        periods = np.zeros(len(rows), dtype=np.intp)
        current = filled = 0
        for index, remaining in enumerate(rows[::-1].cumsum()[::-1]):
            if min(filled, remaining) >= _MIN_PERIOD_ROWS:
                current, filled = current + 1, 0
            periods[index] = current
            filled += rows[index]
        return periods[day_index]


def _parse_chances(logged: pd.Series, treatments: list[str]) -> Floats:
    """Control comes first in the log, whatever it was called; names match as they do in SQL."""
    chances = np.full((len(logged), len(treatments) + 1), np.nan)
    arms = {name_key(name): arm for arm, name in enumerate(treatments, start=1)}
    for row in np.flatnonzero(logged.notna()):
        # Pairs, since two treatments may since have been renamed to one.
        (_, control), *treated = json.loads(logged.iat[row], object_pairs_hook=list)
        chances[row] = [control] + [0] * len(treatments)
        for name, chance in treated:
            if arm := arms.get(name_key(name)):
                chances[row, arm] += chance
    return chances
