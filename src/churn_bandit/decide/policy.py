"""The one policy: Thompson sampling under limits, with exploration across customers.

`price` needs only a sample of a round. Given its prices, `decide` takes each customer alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.decide.allocation import Limits, Prices, of_arm, relax, settle, with_control
from churn_bandit.decide.offers import Offers
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask


@dataclass(frozen=True)
class Draws:
    """Everything random about a round."""

    normal: Floats  # customer, treatment
    explore: Floats
    rank: Floats

    @classmethod
    def fresh(cls, offers: Offers, rng: np.random.Generator) -> Self:
        return cls(rng.standard_normal(offers.mean.shape), *rng.random((2, len(offers))))

    @classmethod
    def keyed(cls, customers: Keys, treatments: pd.Series, *key: object) -> Self:
        """The same for a customer whoever else is in the round."""
        uniform = [noise.uniform(customers, *key, "draw", name) for name in treatments]
        normal = special.ndtri(np.reshape(uniform, (len(treatments), len(customers))).T)
        return cls(normal, *(noise.uniform(customers, *key, use) for use in ("explore", "rank")))

    def __getitem__(self, rows: Mask) -> "Draws":
        return Draws(self.normal[rows], self.explore[rows], self.rank[rows])

    def value(self, offers: Offers) -> Floats:
        """The sampled net value of each offer; -inf where it may not be made."""
        return np.where(offers.is_allowed, offers.mean + offers.sd * self.normal, -np.inf)


@dataclass(frozen=True)
class RoundPrices:
    """Explorers swap their rank for a random one, and keep their own best treatment."""

    exploration_rate: float
    treated_share: float
    for_explorers: Prices
    for_the_rest: Prices


def decide(offers: Offers, draws: Draws, prices: RoundPrices) -> Integers:
    """Each customer's arm: 0 for control, else the treatment's column plus one."""
    value = draws.value(offers)
    best = with_control(prices.for_the_rest.surplus(value, offers.cost)).argmax(axis=1)
    favourite = prices.for_explorers.surplus(value, offers.cost).argmax(axis=1) + 1
    is_picked = (draws.rank < prices.treated_share) & offers.is_allowed.any(axis=1)
    return np.where(draws.explore < prices.exploration_rate, favourite * is_picked, best)


def price(offers: Offers, draws: Draws, limits: Limits, exploration_rate: float) -> RoundPrices:
    value, rest = draws.value(offers), draws.explore >= exploration_rate
    plain = relax(value, offers.cost, limits)
    share = float(np.mean(plain.arm > 0))
    first = RoundPrices(exploration_rate, share, plain.prices, plain.prices)
    if rest.all():
        return first
    explored = _admit_explorers(decide(offers, draws, first) * ~rest, offers, draws, limits)
    exploited = relax(value[rest], offers.cost[rest], limits.after(explored, offers.cost))
    return RoundPrices(exploration_rate, share, plain.prices, exploited.prices)


def decide_within(limits: Limits, offers: Offers, draws: Draws, prices: RoundPrices) -> Integers:
    """`decide` for a whole round, give or take a few at the margin, so that limits hold."""
    wanted, rest = decide(offers, draws, prices), draws.explore >= prices.exploration_rate
    arm = _admit_explorers(wanted * ~rest, offers, draws, limits)
    left, value = limits.after(arm, offers.cost), draws.value(offers)[rest]
    arm[rest] = settle(wanted[rest], value, offers.cost[rest], left, prices.for_the_rest)
    return arm


def rank(arm: Integers, offers: Offers, draws: Draws, prices: RoundPrices) -> Floats:
    """In (0, 1) among the treated, best first, with the explorers spread evenly among the rest."""
    is_exploited = (arm > 0) & (draws.explore >= prices.exploration_rate)
    value = pd.Series(of_arm(draws.value(offers), arm)).where(is_exploited)
    by_value = (value.rank(method="first", ascending=False) - 0.5) / max(is_exploited.sum(), 1)
    return np.where(is_exploited, by_value, draws.rank / (prices.treated_share or 1))


def _admit_explorers(arm: Integers, offers: Offers, draws: Draws, limits: Limits) -> Integers:
    picked = np.flatnonzero(arm)
    queue = picked[np.argsort(draws.rank[picked])]
    arm[queue] = limits.admit(arm[queue], offers.cost[queue])
    return arm
