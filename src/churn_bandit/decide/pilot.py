"""A randomised pilot, for when no campaign has a result yet."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize, special

from churn_bandit.decide.allocation import Limits
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import Draws
from churn_bandit.decide.probabilities import SMALL_ROUND, count_replays, with_control_chance
from churn_bandit.stats.arrays import Floats, Integers

_REPLAYED_ROWS = 2_000_000
# Everyone counts for at least this share of the mean stake, so that all kinds are learnt about.
_LEAST_STAKE = 0.1


@dataclass(frozen=True)
class Pilot:
    """A customer takes part with a chance in proportion to the value that is at risk.

    That is where an effect can be large enough to find, and to pay for the finding.
    """

    least_stake: float
    sure_stake: float  # from which a customer always takes part

    @classmethod
    def of(cls, offers: Offers, limits: Limits) -> Self:
        """Expected to spend the budget, unless it pays for everyone."""
        least = _LEAST_STAKE * float(_stake(offers).mean()) or 1.0

        def spare(log_multiple: float) -> float:
            chances = cls(least, least * np.exp(log_multiple)).chances(offers)[:, 1:]
            served = np.minimum(limits.capacity / chances.sum(axis=0).clip(min=1e-12), 1)
            return float(limits.budget - (served * chances * offers.cost).sum())

        is_short = spare(0) < 0 < spare(30)
        return cls(least, least * np.exp(optimize.brentq(spare, 0, 30) if is_short else 0))

    def chances(self, offers: Offers) -> Floats:
        """For one who takes part, control and each treatment they may have are equally likely."""
        takes_part = np.clip(_stake(offers), self.least_stake, self.sure_stake) / self.sure_stake
        arms = 1 + offers.is_allowed.sum(axis=1, keepdims=True)
        return with_control_chance(takes_part * offers.is_allowed / arms)

    def decide(self, limits: Limits, offers: Offers, draws: Draws) -> Integers:
        """Customers draw an arm, and are served in random order until a limit is reached."""
        edges = self.chances(offers).cumsum(axis=1)[:, :-1]
        drawn = (special.ndtr(draws.normal[:, :1]) > edges).sum(axis=1)
        queue = np.argsort(draws.rank)
        arm = np.empty(len(offers), dtype=np.intp)
        arm[queue] = limits.admit(drawn[queue], offers.cost[queue])
        return arm

    def arm_probabilities(
        self, offers: Offers, limits: Limits, given: Integers, seed: int
    ) -> Floats:
        def replay(draws: Draws) -> Integers:
            return self.decide(limits, offers, draws)

        if len(offers) <= SMALL_ROUND:
            return count_replays(offers, given, replay, seed)
        # The queue is blind to who is in it, so all who draw a treatment have one chance of it.
        rng, drawn = np.random.default_rng(seed), self.chances(offers)
        replays = int(np.clip(_REPLAYED_ROWS // len(offers), 2, 500))
        arms = [given, *(replay(Draws.fresh(offers, rng)) for _ in range(replays))]
        served = np.mean([np.bincount(arm, minlength=drawn.shape[1]) for arm in arms], axis=0)
        treated = (drawn * np.minimum(served / drawn.sum(axis=0).clip(min=1e-12), 1))[:, 1:]
        return np.column_stack([1 - treated.sum(axis=1), treated])


def _stake(offers: Offers) -> Floats:
    return (1 - offers.retention[:, :1]) * offers.lifetime_value
