"""One round of Thompson sampling under limits, with exploration across customers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from churn_bandit.policy.allocation import Limits, Prices, allocate, of_arm


@dataclass(frozen=True)
class Offers:
    """Customers by treatments. Net value has a normal posterior; `cost` is expected cost."""

    mean: NDArray[np.float64]
    sd: NDArray[np.float64]
    cost: NDArray[np.float64]
    is_allowed: NDArray[np.bool_]

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Offers":
        return Offers(self.mean[rows], self.sd[rows], self.cost[rows], self.is_allowed[rows])

    def __len__(self) -> int:
        return len(self.mean)


@dataclass(frozen=True)
class Luck:
    """Everything random about a round."""

    normal: NDArray[np.float64]  # customer, treatment
    explore: NDArray[np.float64]
    rank: NDArray[np.float64]

    @classmethod
    def draw(cls, offers: Offers, rng: np.random.Generator) -> "Luck":
        return cls(rng.standard_normal(offers.mean.shape), *rng.random((2, len(offers))))

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Luck":
        return Luck(self.normal[rows], self.explore[rows], self.rank[rows])


@dataclass(frozen=True)
class Round:
    arm: NDArray[np.intp]
    is_explorer: NDArray[np.bool_]
    rank: NDArray[np.float64]  # in (0, 1) among the treated, best first
    prices: Prices
    explorer_prices: Prices
    treated_share: float


def play(offers: Offers, limits: Limits, exploration_rate: float, luck: Luck) -> Round:
    """Explorers swap their rank for a random one, and keep their own best treatment."""
    value = np.where(offers.is_allowed, offers.mean + offers.sd * luck.normal, -np.inf)
    plain = allocate(value, offers.cost, limits)
    treated_share = float(np.mean(plain.arm > 0))

    is_explorer = luck.explore < exploration_rate
    picked = np.flatnonzero(is_explorer & (luck.rank < treated_share))
    picked = picked[np.argsort(luck.rank[picked])]
    favourite = plain.prices.surplus(value[picked], offers.cost[picked]).argmax(axis=1) + 1
    arm = np.zeros(len(offers), dtype=np.intp)
    arm[picked] = limits.admit(favourite, offers.cost[picked])

    rest, left = ~is_explorer, limits.after(arm, offers.cost)
    exploited = allocate(value[rest], offers.cost[rest], left) if is_explorer.any() else plain
    arm[rest] = exploited.arm

    ranked = np.flatnonzero(rest & (arm > 0))
    ranked = ranked[np.argsort(-of_arm(value, arm)[ranked], kind="stable")]
    rank = np.full(len(offers), np.nan)
    rank[ranked] = (np.arange(len(ranked)) + 0.5) / max(len(ranked), 1)
    rank[picked] = luck.rank[picked] / treated_share
    return Round(arm, is_explorer, rank, exploited.prices, plain.prices, treated_share)
