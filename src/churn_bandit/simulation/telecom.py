"""A simulated telecom with yearly contracts, played month by month.

A subscriber who decides to leave gives a month's notice. Others move away or stop paying, which no
treatment changes. For a few months a treatment multiplies the chance of deciding to leave.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit.stats.arrays import Floats, Mask

TREATMENTS = ["email", "call", "home visit"]
END_REASONS = {"cancelled": "deliberate", "moved": "incidental", "non-payment": "involuntary"}

# Rates are per month; the last three columns are the treatments' multipliers.
_KINDS = pd.DataFrame(
    [
        ("sure thing", 0.38, 35, 1.5, 0.03, 0.02, 0.006, 1.0, 1.0, 1.0),
        ("persuadable", 0.16, 40, 1.5, 0.90, 0.05, 0.075, 1.0, 0.7, 0.1),
        ("persuadable", 0.14, 75, 1.0, 0.05, 0.10, 0.065, 0.9, 0.2, 0.6),
        ("persuadable", 0.10, 20, 0.8, 0.05, 0.05, 0.060, 0.3, 0.7, 0.8),
        ("lost cause", 0.12, 40, 0.8, 0.10, 1.00, 0.140, 1.0, 1.0, 1.0),
        ("sleeping dog", 0.10, 45, 0.05, 0.01, 0.01, 0.012, 4.0, 7.0, 7.0),
    ],
    columns=["type", "share", "price", "usage", "complaint", "exit_page", "hazard", *TREATMENTS],
)
_OTHER_HAZARDS = [0.004, 0.006]
_CONTRACT_MONTHS, _EFFECT_MONTHS = 12, 4
_START = np.datetime64("2024-01")


@dataclass(frozen=True)
class SimulatedTelecom:
    subscriptions: pd.DataFrame
    events: pd.DataFrame
    contacts: pd.DataFrame
    truth: pd.DataFrame


def _day(
    month: NDArray[np.int64] | int, day: NDArray[np.int64] | int = 0
) -> NDArray[np.datetime64]:
    first = _START + np.asarray(month, "timedelta64[M]")
    return np.asarray(first + np.asarray(day, "timedelta64[D]"), "datetime64[s]")


class _Telecom:
    def __init__(self, customers: int, seed: int, months: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.ids = np.array([f"T{index:07d}" for index in range(customers)], dtype=object)
        self.traits = _KINDS.sample(customers, weights="share", replace=True, random_state=rng)
        self.price = (self.traits["price"].to_numpy() * rng.lognormal(0, 0.12, customers)).round()
        self.joined = rng.integers(-months // 2, months - 1, customers)
        self.billing_day = rng.integers(1, 28, customers)
        self.last_month = np.full(customers, 10**6)
        self.reason = np.full(customers, -1)
        self.multiplier, self.treated_in = np.ones(customers), np.zeros(customers, dtype=int)

    def is_undecided(self, month: int) -> Mask:
        return (self.joined < month) & (self.reason < 0)

    def hazard(self, month: int, multiplier: Floats | None = None) -> Floats:
        if multiplier is None:
            multiplier = np.where(month < self.treated_in + _EFFECT_MONTHS, self.multiplier, 1)
        is_contract_ending = (month - self.joined) % _CONTRACT_MONTHS >= _CONTRACT_MONTHS - 2
        return self.traits["hazard"].to_numpy() * (0.85 + is_contract_ending) * multiplier

    def campaign(self, month: int, recent_events: pd.DataFrame) -> pd.DataFrame:
        """Marketers chase those who complained or looked at how to leave."""
        warnings = recent_events.loc[recent_events["event_type"] != "usage", "customer_id"]
        chance = special.expit(-0.4 + 1.4 * pd.Index(self.ids).isin(warnings))
        who = np.flatnonzero(self.is_undecided(month) & (self.rng.random(len(chance)) < chance))
        what = self.rng.integers(len(TREATMENTS), size=len(who))
        self.multiplier[who] = self.traits[TREATMENTS].to_numpy()[who, what]
        self.treated_in[who] = month
        sent = {"customer_id": self.ids[who], "treatment": np.array(TREATMENTS)[what]}
        return pd.DataFrame(sent).assign(contacted_at=_day(month)[()])

    def play(self, month: int) -> pd.DataFrame:
        luck = self.rng.random(len(self.ids)) - self.hazard(month)
        reason = np.searchsorted(np.cumsum([0, *_OTHER_HAZARDS]), luck)
        leaves = self.is_undecided(month) & (reason < len(END_REASONS))
        self.reason[leaves], self.last_month[leaves] = reason[leaves], month + (reason[leaves] == 0)
        is_here, events = (self.joined < month) & (month < self.last_month), []
        for name in ("usage", "complaint", "exit_page"):
            who = np.repeat(self.ids, self.rng.poisson(self.traits[name] * is_here))
            when = _day(
                month,
                self.rng.integers(1, pd.Timestamp(_day(month).item()).days_in_month, len(who)),
            )
            events.append(pd.DataFrame({"customer_id": who, "event_at": when, "event_type": name}))
        return pd.concat(events)

    def subscriptions(self, today: int) -> pd.DataFrame:
        """One row per contract year; each renewal starts as the last one ends."""
        years = (np.minimum(self.last_month, today) - 1 - self.joined) // _CONTRACT_MONTHS + 1
        who = np.repeat(np.arange(len(years)), years)
        start = (
            self.joined[who] + _CONTRACT_MONTHS * pd.Series(who).groupby(who).cumcount().to_numpy()
        )
        day, reason, last_month = self.billing_day[who], self.reason[who], self.last_month[who]
        end = np.minimum(start + _CONTRACT_MONTHS, last_month)
        is_last = np.diff(who, append=-1) != 0
        return pd.DataFrame(
            {
                "customer_id": self.ids[who],
                "started_at": _day(start, day),
                "ended_at": pd.Series(_day(end, day)).where(end < today),
                "end_reason": pd.Series(np.array(list(END_REASONS))[reason]).where(
                    is_last & (last_month < today)
                ),
                "monthly_price": self.price[who],
                "notice_at": pd.Series(_day(np.minimum(last_month, today) - 1, day)).where(
                    is_last & (reason == 0)
                ),
                "contract_ends_at": _day(start + _CONTRACT_MONTHS, day),
            }
        )

    def truth(self, today: int) -> pd.DataFrame:
        """Staying means not having left deliberately by the end of a four-month window."""

        def retention(multiplier: Floats | None) -> Floats:
            undecided, left = np.ones(len(self.ids)), np.zeros(len(self.ids))
            for month in range(today, today + _EFFECT_MONTHS - 1):  # Later notices end too late.
                left += undecided * self.hazard(month, multiplier)
                undecided *= 1 - self.hazard(month, multiplier) - sum(_OTHER_HAZARDS)
            return 1 - left

        customers = pd.DataFrame(
            {
                "customer_id": self.ids,
                "reference_date": _day(today)[()],
                "customer_type": self.traits["type"].to_numpy(),
                "true_retention_if_untreated": (untreated := retention(None)),
            }
        )
        by_treatment = (
            customers.assign(
                treatment=name, true_uplift=retention(self.traits[name].to_numpy()) - untreated
            )
            for name in TREATMENTS
        )
        return pd.concat(
            [rows[self.is_undecided(today)] for rows in by_treatment], ignore_index=True
        )


def simulate_telecom(customers: int = 20_000, seed: int = 0, months: int = 20) -> SimulatedTelecom:
    """A marketers' campaign every fifth month, and the truth at the end, for grading only."""
    telecom, events, contacts = _Telecom(customers, seed, months), [], []
    for month in range(months):
        events.append(telecom.play(month))
        if month % 5 == 4 and month + 1 < months:
            contacts.append(telecom.campaign(month + 1, events[-1]))
    return SimulatedTelecom(
        subscriptions=telecom.subscriptions(months),
        events=pd.concat(events, ignore_index=True),
        contacts=pd.concat(contacts, ignore_index=True),
        truth=telecom.truth(months),
    )
