"""A simulated marketplace, played month by month.

A customer is engaged, drifting or gone. Drifting customers still look around but hardly buy, and
most go on to leave. A treatment acts at once: it may bring a drifting customer back, or drive a
customer away. Which it does depends on the kind of customer, which shows only in how they shop.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit.stats.arrays import Floats

TREATMENTS = ["email", "call", "discount", "gift"]
ENGAGED, DRIFTING, GONE = range(3)

# Rates are per month. `price_tier` and `breadth` place a customer's browsing in the catalogue.
_KINDS = pd.DataFrame(
    [
        ("sure thing", "loyal", 0.24, 1.30, 2.0, 0.50, 0.30, 0.015),
        ("persuadable", "browser", 0.16, 0.70, 5.0, 0.45, 0.90, 0.130),
        ("persuadable", "big spender", 0.12, 0.60, 1.5, 0.88, 0.20, 0.130),
        ("persuadable", "bargain hunter", 0.14, 0.90, 3.5, 0.15, 0.30, 0.130),
        ("lost cause", "passer-by", 0.20, 0.45, 0.6, 0.55, 0.50, 0.260),
        ("sleeping dog", "creature of habit", 0.14, 0.50, 0.2, 0.62, 0.02, 0.030),
    ],
    columns=["type", "kind", "share", "orders", "views", "price_tier", "breadth", "drift"],
)
# Kind by treatment: the chance that a drifting customer comes back, or that any customer leaves.
# The gift is the better offer that the demo has to discover. It alone moves the lost causes.
_WIN_BACK = np.array(
    [
        [0, 0, 0, 0],
        [0.6, 0.2, 0.25, 0.8],
        [0.05, 0.85, 0.1, 0.8],
        [0.1, 0.1, 0.85, 0.8],
        [0, 0, 0, 0.8],
        [0, 0, 0, 0],
    ]
)
_DRIVE_AWAY = np.array([[0, 0, 0, 0]] * 5 + [[0.15, 0.3, 0.1, 0]])
_ORDERS_BY_STATE = np.array([1.0, 0.02, 0.0])
_VIEWS_BY_STATE = np.array([1.0, 0.7, 0.0])
_LEAVE_WHEN_DRIFTING = 0.2
_PRODUCTS = 600
_RETURN_RATE = 0.02


@dataclass(frozen=True)
class Simulated:
    events: pd.DataFrame
    products: pd.DataFrame
    contacts: pd.DataFrame
    truth: pd.DataFrame


class Marketplace:
    """Call `contact` on the first of a month, then `play_month`."""

    def __init__(
        self, customers: int, seed: int, start: str = "2024-01-01", arrival_months: int = 24
    ) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self.today = pd.Timestamp(start)
        self.customer_ids = np.array([f"C{index:07d}" for index in range(customers)], dtype=object)
        self._kind = rng.choice(len(_KINDS), customers, p=_KINDS["share"])
        self._traits = _KINDS.iloc[self._kind].reset_index(drop=True)
        self._traits[["orders", "views"]] *= rng.lognormal(0, 0.25, (customers, 2))
        self._home = rng.integers(0, 12, customers)
        self._months_to_arrival = rng.integers(-arrival_months // 3, arrival_months, customers)
        self._state = np.full(customers, ENGAGED)
        self._last_order = np.full(customers, np.datetime64("NaT", "s"))
        self._events: list[pd.DataFrame] = []
        self._contacts: list[pd.DataFrame] = []
        self.products = _catalogue(rng)

    def play_month(self) -> None:
        rng, is_here = self._rng, self._months_to_arrival <= 0
        orders = rng.poisson(self._traits["orders"] * _ORDERS_BY_STATE[self._state] * is_here)
        views = rng.poisson(self._traits["views"] * _VIEWS_BY_STATE[self._state] * is_here)
        self._events += [self._browse(orders, "buy_order"), self._browse(views, "page_view")]
        moves = self._transitions()[np.arange(len(self._state)), self._state].cumsum(axis=1)
        moved = (rng.random((len(moves), 1)) > moves[:, :-1]).sum(axis=1)
        self._state = np.where(is_here, moved, self._state)
        self._months_to_arrival -= 1
        self.today += pd.DateOffset(months=1)

    def contact(self, customer_ids: pd.Series, treatments: pd.Series) -> None:
        who = pd.Index(self.customer_ids).get_indexer(customer_ids)
        what = pd.Index(TREATMENTS).get_indexer(treatments)
        luck, kind, state = self._rng.random(len(who)), self._kind[who], self._state[who]
        state = np.where((state == DRIFTING) & (luck < _WIN_BACK[kind, what]), ENGAGED, state)
        self._state[who] = np.where(luck < _DRIVE_AWAY[kind, what], GONE, state)
        sent = {"customer_id": self.customer_ids[who], "treatment": np.array(TREATMENTS)[what]}
        self._contacts.append(
            pd.DataFrame(sent).assign(contacted_at=self.today + pd.Timedelta("1min"))
        )

    def run_marketers_campaign(self) -> None:
        """Marketers chase the silent, and save calls for those who buy expensive things."""
        silence = (self.today.to_datetime64() - self._last_order) / np.timedelta64(30, "D")
        is_chosen = self._rng.random(len(silence)) < special.expit(-0.9 + 0.7 * silence)
        who = np.flatnonzero(is_chosen & (silence <= 4))
        calls = 0.15 + 0.3 * self._traits["price_tier"].to_numpy()[who]
        luck = self._rng.random(len(who))
        what = np.select([luck < calls, luck < calls + 0.3], ["call", "discount"], "email")
        self.contact(pd.Series(self.customer_ids[who]), pd.Series(what))

    def play_history(self, months: int) -> None:
        """Trade, with a marketers' campaign every fifth month. They never try the gift."""
        for month in range(months):
            if month % 5 == 4:
                self.run_marketers_campaign()
            self.play_month()

    def truth(self, window_months: int = 4) -> pd.DataFrame:
        """What each treatment would change if given today. For grading only, never for fitting."""
        purchases = self._traits["orders"].to_numpy() * (1 - _RETURN_RATE)
        silent = np.exp(-purchases[:, None] * _ORDERS_BY_STATE)
        transitions, churn = self._transitions(), np.ones_like(silent)
        for _ in range(window_months):
            churn = silent * np.einsum("cij,cj->ci", transitions, churn)
        stay = 1 - churn
        untreated = stay[np.arange(len(stay)), self._state]
        winnable = (self._state == DRIFTING) * (stay[:, ENGAGED] - untreated)
        uplift = (
            winnable[:, None] * _WIN_BACK[self._kind] - untreated[:, None] * _DRIVE_AWAY[self._kind]
        )
        customers = pd.DataFrame(
            {
                "customer_id": self.customer_ids,
                "reference_date": self.today.date(),
                "customer_type": self._traits["type"],
                "true_retention_if_untreated": untreated,
            }
        )
        by_treatment = [
            customers.assign(treatment=name, true_uplift=uplift[:, index])
            for index, name in enumerate(TREATMENTS)
        ]
        return pd.concat(
            [rows[self._months_to_arrival < 0] for rows in by_treatment], ignore_index=True
        )

    def tables(self) -> Simulated:
        no_contacts = pd.DataFrame(columns=["customer_id", "treatment", "contacted_at"])
        return Simulated(
            events=pd.concat(self._events, ignore_index=True),
            products=self.products,
            contacts=pd.concat(self._contacts or [no_contacts], ignore_index=True),
            truth=self.truth(),
        )

    def _transitions(self) -> Floats:
        """Customer, state now, state next month."""
        drift = self._traits["drift"].to_numpy()
        transitions = np.zeros((len(drift), 3, 3))
        transitions[:, ENGAGED, :GONE] = np.column_stack([1 - drift, drift])
        transitions[:, DRIFTING, DRIFTING:] = [1 - _LEAVE_WHEN_DRIFTING, _LEAVE_WHEN_DRIFTING]
        transitions[:, GONE, GONE] = 1
        return transitions

    def _browse(self, counts: NDArray[np.int64], event_type: str) -> pd.DataFrame:
        rng, who = self._rng, np.repeat(np.arange(len(counts)), counts)
        seconds = rng.integers(3600, self.today.days_in_month * 86_400, len(who))
        when = self.today.to_datetime64().astype("datetime64[s]") + seconds.astype("timedelta64[s]")
        roams = rng.random(len(who)) < self._traits["breadth"].to_numpy()[who]
        aisle = np.where(roams, rng.integers(0, 12, len(who)), self._home[who])
        tier = rng.normal(self._traits["price_tier"].to_numpy()[who], 0.1).clip(0, 0.999)
        product = aisle * (_PRODUCTS // 12) + (tier * (_PRODUCTS // 12)).astype(int)
        quantity = np.full(len(who), np.nan)
        if event_type == "buy_order":
            quantity = np.where(
                rng.random(len(who)) < _RETURN_RATE, -1, 1 + rng.poisson(0.4, len(who))
            )
            np.fmax.at(self._last_order, who, when)
        return pd.DataFrame(
            {
                "customer_id": self.customer_ids[who],
                "event_at": when,
                "event_type": event_type,
                "product_id": self.products["product_id"].to_numpy()[product],
                "seller_id": np.array([f"S{index:02d}" for index in range(60)], dtype=object)[
                    product // 10
                ],
                "quantity": quantity,
            }
        )


def _catalogue(rng: np.random.Generator) -> pd.DataFrame:
    """Twelve aisles, each running from cheap to dear."""
    index = np.arange(_PRODUCTS)
    aisle, tier = np.divmod(index, _PRODUCTS // 12)
    return pd.DataFrame(
        {
            "product_id": [f"P{number:03d}" for number in index],
            "price": (
                22 * np.exp(2.4 * tier / tier.max()) * rng.lognormal(0, 0.1, _PRODUCTS)
            ).round(2),
            "category_0": np.array(["home", "fashion", "sport", "tech"])[aisle // 3],
            "category_1": [f"aisle {number}" for number in aisle],
            "category_2": [f"shelf {a}.{b}" for a, b in zip(aisle, tier % 3, strict=True)],
        }
    )


@lru_cache(maxsize=1)
def simulate_marketplace(customers: int = 30_000, seed: int = 0, months: int = 24) -> Simulated:
    """Its history, and the truth at the end."""
    marketplace = Marketplace(customers, seed, arrival_months=months)
    marketplace.play_history(months)
    return marketplace.tables()
