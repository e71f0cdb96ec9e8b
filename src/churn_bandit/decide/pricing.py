"""The prices of a round that is too large to hold, in a few passes over its batches.

Each pass counts what today's prices would use, and keeps a sample that has everyone near a tie and
ever fewer of those further off. That sample then tells how far to move the prices.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import optimize

from churn_bandit.decide.allocation import (
    MONEY_UNITS,
    Limits,
    Prices,
    of_arm,
    solve,
    to_units,
    top_two,
    with_control,
)
from churn_bandit.stats.arrays import Floats, Integers, Mask

_NEAR_ROWS, _TREATED_ROWS, _MOST_PASSES = 5000, 3000, 8
# A customer exactly at a price is taken. The queue in the warehouse drops any one too many.
_SHADE = 1 - 1e-9


@dataclass(frozen=True)
class Bids:
    """Customers by treatments, with -inf for a pair that is out of the question."""

    value: Floats
    cost: Floats
    draw: Floats  # uniform, by customer

    def __getitem__(self, rows: Mask) -> Bids:
        return Bids(self.value[rows], self.cost[rows], self.draw[rows])

    @classmethod
    def joined(cls, parts: list[Bids]) -> Self:
        """In an order that does not depend on the batches."""
        value, cost, draw = map(
            np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)
        )
        order = np.argsort(draw)
        return cls(value[order], cost[order], draw[order])

    def lead(self, prices: Prices) -> Floats:
        """By how much each customer's best arm beats their second."""
        second, best = top_two(with_control(prices.surplus(self.value, self.cost)))
        return np.asarray(best - second)


def usage(arm: Integers, cost: Floats, stands_for: Floats | float = 1) -> Floats:
    """Spend in whole units, so that sums are exact, and then the places on each treatment."""
    size = np.broadcast_to(stands_for, len(arm))
    places = np.bincount(arm, size, cost.shape[1] + 1)[1:]
    return np.asarray(np.r_[to_units(of_arm(cost, arm)) @ size, places])


def left_after(limits: Limits, used: Floats) -> Limits:
    return limits.less(used[0] / MONEY_UNITS, used[1:])


def find_prices(
    each: Callable[[Callable[[Bids], Any]], list[Any]],
    sample: Bids,
    stands_for: float,
    limits: Limits,
) -> Prices:
    """`each` calls a function on every batch, of which `sample` is a random part."""
    if np.isinf(limits.budget) and np.isinf(limits.capacity).all():
        return Prices(0, np.zeros(len(limits.capacity)))
    step = 1 + len(sample.value) // _NEAR_ROWS
    prices = solve(sample.value[::step], sample.cost[::step], limits, stands_for * step).prices
    for _ in range(_MOST_PASSES):
        sieve = _Sieve.of(sample, stands_for, prices)
        used, parts = zip(*each(sieve.survey), strict=True)
        near = Bids.joined(list(parts))
        arm, size = prices.choose(near.value, near.cost), 1 / sieve.chance(near)
        left = left_after(limits, np.sum(used, axis=0) - usage(arm, near.cost, size))
        solved = solve(near.value, near.cost, left, size)
        prices = Prices(solved.prices.budget * _SHADE, solved.prices.capacity * _SHADE)
        has_moved = (solved.arm != arm) | (prices.choose(near.value, near.cost) != arm)
        if (size[has_moved] == 1).all():
            break
    return prices


@dataclass(frozen=True)
class _Sieve:
    """Keeps everyone whose lead is within `reach`, and everyone on a treatment that few get."""

    prices: Prices
    reach: float
    least_chance: Floats  # by arm

    @classmethod
    def of(cls, sample: Bids, stands_for: float, prices: Prices) -> Self:
        lead = sample.lead(prices)
        lead = lead[np.isfinite(lead)].clip(min=1e-12)

        def excess(log_reach: float) -> float:
            return float(stands_for * np.minimum(np.exp(log_reach) / lead, 1).sum() - _NEAR_ROWS)

        reach = float(np.exp(optimize.brentq(excess, -60, 60) if excess(60) > 0 else 60))
        given = usage(prices.choose(sample.value, sample.cost), sample.cost, stands_for)[1:]
        least = _TREATED_ROWS / len(given) / (given + stands_for)
        return cls(prices, reach, np.r_[0, least])

    def chance(self, bids: Bids) -> Floats:
        least = self.least_chance[self.prices.choose(bids.value, bids.cost)]
        return np.asarray(
            (self.reach / bids.lead(self.prices).clip(min=1e-12)).clip(least).clip(max=1)
        )

    def survey(self, bids: Bids) -> tuple[Floats, Bids]:
        used = usage(self.prices.choose(bids.value, bids.cost), bids.cost)
        return used, bids[bids.draw < self.chance(bids)]
