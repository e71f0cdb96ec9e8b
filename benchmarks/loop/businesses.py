"""Two simulated businesses, played day by day, that hand over only their logs.

A customer is content, unhappy or gone, and only their behaviour hints at which. A treatment may win
an unhappy customer back, or drive anyone away. Those who were unhappy once are prone to it again.
A contact's true profit is what it adds to three years of discounted margin, less its cost.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

CONTENT, UNHAPPY, GONE = range(3)
START, FIRST_ROUND = pd.Timestamp("2023-07-01"), pd.Timestamp("2025-01-01")
CAMPAIGNS = pd.to_datetime(["2023-12-05", "2024-04-09", "2024-08-06"])
MONTH, WINDOW_DAYS, HORIZON_DAYS = 30.44, 122, 1096
DAILY_DISCOUNT = 1.1 ** (-1 / 365.25)
TREATMENTS = ["email", "call", "discount"]
DELIVERED = np.array([0.9, 0.8, 0.95])
RECOVERY = 0.05  # Rates are per month.

KINDS = pd.DataFrame(
    {
        "segment": ["settled", "reader", "talker", "thrifty", "restless", "dormant"],
        "share": [0.25, 0.18, 0.18, 0.14, 0.13, 0.12],
        "souring": [0.012, 0.05, 0.05, 0.05, 0.08, 0.012],
        "visits": [1.5, 2.0, 1.5, 1.5, 1.0, 0.1],
    }
)
# Kind by treatment. The dormant are sleeping dogs, and the restless lost causes.
WIN_BACK = np.array(
    [[0.2, 0.5, 0.2], [0.4, 0.6, 0.3], [0.15, 0.85, 0.2], [0.15, 0.3, 0.85], [0.03] * 3, [0] * 3]
)
DRIVE_AWAY = np.array([[0, 0, 0]] * 5 + [[0.05, 0.12, 0.04]])


class Business:
    margin_rate: float
    catalogue: pd.DataFrame
    budget_each: float  # per customer and month

    def __init__(self, seed: int, customers: int, has_history: bool = True) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.ids = pd.Index([f"c{index:06d}" for index in range(customers)], name="customer_id")
        self.kind = rng.choice(len(KINDS), customers, p=KINDS["share"])
        self.souring = KINDS["souring"].to_numpy()[self.kind] * rng.lognormal(-0.3, 0.8, customers)
        # What the business has on file is right for most.
        shown = np.where(rng.random(customers) < 0.8, self.kind, rng.permutation(self.kind))
        self.segment = KINDS["segment"].to_numpy()[shown]
        self.joined = rng.integers(-900, 900, customers)
        self.state, self.left = np.full(customers, CONTENT), np.full(customers, 10**6)
        self.day, self.events, self.contacts = 0, [], []
        self.budget = self.budget_each * customers
        self.last_complaint = np.full(customers, -999)
        self.set_up()
        for date in CAMPAIGNS if has_history else []:
            self.advance(date)
            self.run_marketers_campaign()
        self.advance(FIRST_ROUND)

    def set_up(self) -> None:
        raise NotImplementedError

    def leaving(self, day: int) -> np.ndarray:
        """State by customer: the chance of leaving on this day."""
        raise NotImplementedError

    def revenue(self, day: int) -> np.ndarray:
        """State by customer: expected revenue on this day."""
        raise NotImplementedError

    @property
    def today(self) -> pd.Timestamp:
        return START + pd.Timedelta(days=self.day)

    @property
    def is_here(self) -> np.ndarray:
        return (self.joined < self.day) & (self.state != GONE)

    @property
    def is_on_file(self) -> np.ndarray:
        """Whom marketers take for customers. They cannot tell who has silently gone."""
        return self.joined < self.day

    @property
    def settings(self) -> dict[str, object]:
        return {"margin_rate": self.margin_rate, "customer_attributes": ["segment"]}

    def offers(self, months: float) -> pd.DataFrame:
        """The catalogue of a round that stands for this many months."""
        calls = round(0.015 * len(self.ids) * months)
        return self.catalogue.assign(capacity=[np.nan, calls, np.nan])

    def advance(self, until: pd.Timestamp) -> None:
        while self.today < until:
            self.play_day()
            is_unhappy, is_here = self.state == UNHAPPY, self.is_here
            draws = self.rng.random((2, len(self.ids)))
            turns = is_here & (draws[0] < np.where(is_unhappy, RECOVERY, self.souring) / MONTH)
            self.leave(is_here & (draws[1] < np.where(is_unhappy, *self.leaving(self.day)[::-1])))
            self.state = np.where(turns & (self.state != GONE), 1 - self.state, self.state)
            self.day += 1

    def leave(self, who: np.ndarray) -> None:
        self.state[who], self.left[who] = GONE, self.day

    def play_day(self) -> None:
        is_unhappy = self.state == UNHAPPY
        self.happen("visit", KINDS["visits"].to_numpy()[self.kind] * np.where(is_unhappy, 0.4, 1))
        self.last_complaint[self.happen("complaint", np.where(is_unhappy, 0.9, 0.02))] = self.day

    def happen(self, event_type: str, rate: np.ndarray, amount: object = np.nan) -> np.ndarray:
        who = np.flatnonzero(self.is_here & (self.rng.random(len(rate)) < rate / MONTH))
        amounts = np.broadcast_to(amount, len(rate))[who]
        self.events.append((who, np.full(len(who), self.day), [event_type] * len(who), amounts))
        return who

    def run_marketers_campaign(self) -> None:
        """Marketers chase those who complained."""
        chance = expit(0.1 + 1.2 * (self.day - self.last_complaint < 60))
        who = self.ids[self.is_on_file & (self.rng.random(len(chance)) < chance)]
        self.contact(pd.Series(self.rng.choice(TREATMENTS, len(who)), who))

    def contact(self, treatments: pd.Series) -> None:
        """Takes each customer's treatment, or control to record that they were left out."""
        who, what = (
            self.ids.get_indexer(treatments.index),
            pd.Index(TREATMENTS).get_indexer(treatments),
        )
        draws = self.rng.random((2, len(who)))
        arrives = (what >= 0) & (draws[0] < DELIVERED[what])
        kind, state = self.kind[who], self.state[who]
        self.state[who[arrives & (state == UNHAPPY) & (draws[1] < WIN_BACK[kind, what])]] = CONTENT
        self.leave(who[arrives & (state != GONE) & (draws[1] < DRIVE_AWAY[kind, what])])
        recorded = treatments[arrives | (what < 0)].rename("treatment").rename_axis("customer_id")
        self.contacts.append(
            recorded.reset_index().assign(contacted_at=self.today + pd.Timedelta("1h"))
        )

    def _expect(self, days: int, discount: float) -> np.ndarray:
        """State by customer: revenue over these days, if left alone."""
        total, turning = (
            np.zeros((2, len(self.ids))),
            np.array([self.souring, 0 * self.souring + RECOVERY]),
        )
        for day in range(self.day + days - 1, self.day - 1, -1):
            later = total + turning / MONTH * (total[::-1] - total)
            total = self.revenue(day) + discount * (1 - self.leaving(day)) * later
        return total

    def true_profit_and_cost(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Customers by treatments, failed deliveries allowed for. Never shown to a model."""

        def with_and_without(by_state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            alone = np.choose(self.state, [*by_state, 0])[:, None]
            winnable = ((self.state == UNHAPPY) * (by_state[CONTENT] - by_state[UNHAPPY]))[:, None]
            return alone + winnable * WIN_BACK[self.kind] - alone * DRIVE_AWAY[self.kind], alone

        treated, alone = with_and_without(self._expect(HORIZON_DAYS, DAILY_DISCOUNT))
        discounted, _ = with_and_without(self._expect(WINDOW_DAYS, 1))
        cost = (
            self.catalogue["cost"].to_numpy()
            + self.catalogue["discount_rate"].to_numpy() * discounted
        )
        profit = DELIVERED * (self.margin_rate * (treated - alone) - cost)
        return tuple(
            pd.DataFrame(one, self.ids, TREATMENTS)[self.joined < self.day]
            for one in (profit, cost)
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        who, day, event_type, amount = (
            np.concatenate(part) for part in zip(*self.events, strict=True)
        )
        self.events = [(who, day, event_type, amount)]
        events = {"customer_id": self.ids[who], "event_at": _noon(day), "event_type": event_type}
        nobody = {"customer_id": ["nobody"], "treatment": "control", "contacted_at": START}
        return {
            "events": pd.DataFrame(events | {"amount": amount}),
            "contacts": pd.concat([pd.DataFrame(nobody), *self.contacts]),
            "customers": pd.DataFrame({"customer_id": self.ids, "segment": self.segment}),
        }


def _noon(days: np.ndarray) -> pd.DatetimeIndex:
    return START + pd.to_timedelta(days, "D") + pd.Timedelta("12h")


class Subscriptions(Business):
    """Monthly plans, whose first month is free, and annual ones that end only at a renewal."""

    margin_rate, budget_each = 0.5, 0.25
    catalogue = pd.DataFrame(
        {"treatment": TREATMENTS, "cost": [0.05, 8, 0.05], "discount_rate": [0, 0, 0.1]}
    )

    def set_up(self) -> None:
        self.is_annual = self.rng.random(len(self.ids)) < 0.3
        self.price = self.rng.choice([15, 30, 60], len(self.ids), p=[0.35, 0.45, 0.2])
        self.paying_from = self.joined + 30 * ~self.is_annual

    @property
    def is_on_file(self) -> np.ndarray:
        return self.is_here

    def leaving(self, day: int) -> np.ndarray:
        renews = (day - self.joined) % 365 == 0
        monthly = np.array([[0.008], [0.25]]) / MONTH
        return np.where(self.is_annual, renews * np.array([[0.08], [0.7]]), monthly)

    def revenue(self, day: int) -> np.ndarray:
        return self.price * (day >= self.paying_from) / MONTH

    def tables(self) -> dict[str, pd.DataFrame]:
        """A row per free month, paid monthly plan and contract year."""
        years = self.joined + 365 * np.arange(7)[:, None]
        monthly = np.vstack([self.joined, self.paying_from, np.full((5, len(self.ids)), 10**6)])
        edges = np.where(self.is_annual, years, monthly)
        period, who = np.nonzero(edges[:-1] < np.minimum(self.left, self.day))
        start, planned_end = edges[period, who], edges[period + 1, who]
        end = np.minimum(planned_end, self.left[who])
        subscriptions = pd.DataFrame(
            {
                "customer_id": self.ids[who],
                "started_at": _noon(start),
                "ended_at": _noon(np.minimum(end, self.day)).where(end < self.day),
                "monthly_price": self.price[who] * (start >= self.paying_from[who]),
                "contract_ends_at": _noon(start + 365).where(self.is_annual[who]),
            }
        )
        return super().tables() | {"subscriptions": subscriptions}


class Shop(Business):
    """Baskets vary widely between customers and between orders, and a few orders are huge."""

    margin_rate, budget_each = 0.3, 0.25
    catalogue = pd.DataFrame(
        {"treatment": TREATMENTS, "cost": [0.05, 8, 0.05], "discount_rate": [0, 0, 0.05]}
    )
    _ORDERS, _HUGE, _HUGE_SHARE = np.array([[1.0], [0.05]]), 15, 0.005

    def set_up(self) -> None:
        self.orders = 0.8 * self.rng.lognormal(0, 0.4, len(self.ids))
        self.basket = 45 * self.rng.lognormal(0, 0.8, len(self.ids))

    def leaving(self, day: int) -> np.ndarray:
        return np.array([[0.005], [0.2]]) / MONTH

    def revenue(self, day: int) -> np.ndarray:
        basket = self.basket * (1 + self._HUGE_SHARE * (self._HUGE - 1))
        return self._ORDERS * self.orders * basket / MONTH

    def play_day(self) -> None:
        super().play_day()
        size = self.rng.lognormal(-(0.7**2) / 2, 0.7, len(self.ids))
        size *= np.where(self.rng.random(len(size)) < self._HUGE_SHARE, self._HUGE, 1)
        rate = self.orders * np.where(self.state == UNHAPPY, *self._ORDERS[::-1])
        self.happen("buy_order", rate, (self.basket * size).round(2))
