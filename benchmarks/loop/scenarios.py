"""What is played: a year of rounds in one world."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from benchmarks.loop.businesses import FIRST_ROUND, Business, Shop, Subscriptions
from benchmarks.loop.panel import Panel

World = Business | Panel


@dataclass(frozen=True)
class Scenario:
    world: Callable[[int], World]
    rounds: int = 12

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.date_range(
            FIRST_ROUND, periods=self.rounds, freq="MS" if self.rounds == 12 else "7D"
        )

    @property
    def months_each(self) -> float:
        """A round gets this share of a month's budget and calls."""
        return 12 / self.rounds


_panel, _subscriptions = partial(Panel, customers=20_000), partial(Subscriptions, customers=20_000)
SCENARIOS = {
    "steady": Scenario(_panel),
    "better offer added": Scenario(partial(_panel, adds_gift=True)),
    "best offer stops": Scenario(partial(_panel, discount_stops=True)),
    "subscriptions": Scenario(_subscriptions),
    "subscriptions, weekly": Scenario(_subscriptions, rounds=52),
    "subscriptions, no history": Scenario(partial(_subscriptions, has_history=False)),
    "shop": Scenario(partial(Shop, customers=20_000)),
}
