"""A randomised pilot, for when no campaign has a result yet."""

import numpy as np
from scipy import special

from churn_bandit.decide.allocation import Limits
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import Draws
from churn_bandit.decide.probabilities import SMALL_ROUND, count_replays, with_control_chance
from churn_bandit.stats.arrays import Floats, Integers

_REPLAYED_ROWS = 2_000_000


def chances(offers: Offers) -> Floats:
    """Control and each treatment that the customer may have are equally likely to be drawn."""
    return with_control_chance(
        offers.is_allowed / (1 + offers.is_allowed.sum(axis=1, keepdims=True))
    )


def _draw(offers: Offers, draws: Draws) -> Integers:
    return (special.ndtr(draws.normal[:, :1]) > chances(offers).cumsum(axis=1)[:, :-1]).sum(axis=1)


def decide(limits: Limits, offers: Offers, draws: Draws) -> Integers:
    """Customers draw an arm, and are served in random order until a limit is reached."""
    queue = np.argsort(draws.rank)
    arm = np.empty(len(offers), dtype=np.intp)
    arm[queue] = limits.admit(_draw(offers, draws)[queue], offers.cost[queue])
    return arm


def arm_probabilities(offers: Offers, limits: Limits, given: Integers, seed: int) -> Floats:
    if len(offers) <= SMALL_ROUND:
        return count_replays(offers, given, lambda draws: decide(limits, offers, draws), seed)
    # The queue is blind to who is in it, so all who draw a treatment have one chance of getting it.
    rng, drawn = np.random.default_rng(seed), chances(offers)
    replays = int(np.clip(_REPLAYED_ROWS // len(offers), 2, 500))
    arms = [given, *(decide(limits, offers, Draws.fresh(offers, rng)) for _ in range(replays))]
    served = np.mean([np.bincount(arm, minlength=drawn.shape[1]) for arm in arms], axis=0)
    treated = (drawn * np.minimum(served / drawn.sum(axis=0).clip(min=1e-12), 1))[:, 1:]
    return np.column_stack([1 - treated.sum(axis=1), treated])
