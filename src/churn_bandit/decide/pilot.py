"""A randomised pilot, for when no campaign has a result yet."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import optimize, special

from churn_bandit.decide.allocation import Limits
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import Draws
from churn_bandit.decide.probabilities import SMALL_ROUND, count_replays, with_control_chance
from churn_bandit.stats.arrays import Floats, Integers

_REPLAYED_ROWS = 2_000_000
# Added to each stake, as a share of the mean one, so that every kind of customer is measured.
_LEAST_STAKE = 0.5
_LEAST_LOG_RATE = -30


@dataclass(frozen=True)
class Pilot:
    """Where a limit leaves room for only some, those with more at stake are likelier to be drawn.

    That is where an effect can be large enough to find, and to pay for the finding.
    """

    # Both by treatment. A customer's share of the full chance is their stake times the rate.
    least_stake: Floats
    rate: Floats

    @classmethod
    def of(cls, offers: Offers, limits: Limits) -> Self:
        """Expected to fill each capacity and then the budget, with paid treatments in step."""
        stakes = _stakes(offers)
        usual = (stakes * offers.is_allowed).sum(axis=0) / offers.is_allowed.sum(axis=0).clip(min=1)
        least = np.where(usual > 0, _LEAST_STAKE * usual, 1)

        def expect(rate: Floats | float) -> Floats:
            """At a rate of 1, everyone has the full chance."""
            return _of_full_chance((stakes + least) * (rate / least), offers)

        def filling(column: int) -> float:
            return _highest(lambda rate: limits.capacity[column] - expect(rate)[:, column].sum())

        filled, is_paid = np.array(list(map(filling, range(len(least))))), offers.cost.any(axis=0)

        def within(rate: float) -> Floats:
            return np.minimum(filled, np.where(is_paid, rate, 1))

        paid_rate = _highest(
            lambda rate: limits.budget - (expect(within(rate)) * offers.cost).sum()
        )
        return cls(least, within(paid_rate) / least)

    def chances(self, offers: Offers) -> Floats:
        share = (_stakes(offers) + self.least_stake) * self.rate
        return with_control_chance(_of_full_chance(share, offers))

    def draw(self, offers: Offers, draws: Draws) -> Integers:
        """Before any limit."""
        return _draw(self.chances(offers), draws)

    def decide(self, limits: Limits, offers: Offers, draws: Draws) -> Integers:
        return _serve(self.chances(offers), offers.cost, limits, draws)

    def arm_probabilities(
        self, offers: Offers, limits: Limits, given: Integers, seed: int
    ) -> Floats:
        drawn = self.chances(offers)
        replay = partial(_serve, drawn, offers.cost, limits)
        if len(offers) <= SMALL_ROUND:
            return count_replays(offers, given, replay, seed)
        # The queue is blind to who is in it, so all who draw a treatment have one chance of it.
        rng = np.random.default_rng(seed)
        replays = int(np.clip(_REPLAYED_ROWS // len(offers), 2, 500))
        arms = [given, *(replay(Draws.fresh(offers, rng)) for _ in range(replays))]
        served = np.mean([np.bincount(arm, minlength=drawn.shape[1]) for arm in arms], axis=0)
        treated = (drawn * np.minimum(served / drawn.sum(axis=0).clip(min=1e-12), 1))[:, 1:]
        return np.column_stack([1 - treated.sum(axis=1), treated])


def _of_full_chance(share: Floats, offers: Offers) -> Floats:
    """At the full chance, control and each treatment that one may have are equally likely."""
    arms = 1 + offers.is_allowed.sum(axis=1, keepdims=True)
    return np.asarray(np.minimum(share, 1) * offers.is_allowed / arms)


def _draw(chances: Floats, draws: Draws) -> Integers:
    below = chances.cumsum(axis=1)[:, :-1]
    return np.asarray((special.ndtr(draws.normal[:, :1]) > below).sum(axis=1))


def _serve(chances: Floats, cost: Floats, limits: Limits, draws: Draws) -> Integers:
    """Customers draw an arm, and are served in random order until a limit is reached."""
    drawn = _draw(chances, draws)
    queue = np.argsort(draws.rank)
    arm = np.empty(len(drawn), dtype=np.intp)
    arm[queue] = limits.admit(drawn[queue], cost[queue])
    return arm


def _stakes(offers: Offers) -> Floats:
    """Value at risk, per unit of cost."""
    at_risk = (1 - offers.retention) * offers.lifetime_value
    return np.asarray(at_risk / np.where(offers.cost > 0, offers.cost, 1))


def _highest(room: Callable[[float], float]) -> float:
    """The highest rate, up to 1, that leaves room."""
    if room(1) >= 0:
        return 1
    if room(np.exp(_LEAST_LOG_RATE)) <= 0:
        return 0
    return float(np.exp(optimize.brentq(lambda log: room(np.exp(log)), _LEAST_LOG_RATE, 0)))
