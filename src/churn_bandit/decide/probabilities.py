"""Each customer's chance of each arm, after sampling, exploration, budget and capacity."""

from collections.abc import Callable

import numpy as np
from scipy import special

from churn_bandit.decide.allocation import Limits, Prices
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import Draws, RoundPrices, decide_within, price
from churn_bandit.stats.arrays import Floats, Integers
from churn_bandit.stats.parallel import in_parallel

# In a small round one customer's draw moves the prices, so whole rounds are replayed and counted.
SMALL_ROUND = 200
_COUNTED_REPLAYS = 600
_PRICED_CELLS = 300_000
_MOST_PRICINGS = 80
# The grid spans this many standard deviations either way, with about this many knots in all.
_GRID_REACH, _GRID_KNOTS = 4, 36
_GRID_CELLS = 200_000


def count_replays(
    offers: Offers, given: Integers, replay: Callable[[Draws], Integers], seed: int
) -> Floats:
    """The real round is one of those counted, so what happened never has probability 0."""
    rng = np.random.default_rng(seed)
    arms = [given, *(replay(Draws.fresh(offers, rng)) for _ in range(_COUNTED_REPLAYS))]
    return np.asarray(np.eye(offers.mean.shape[1] + 1)[np.array(arms)].mean(axis=0))


def arm_probabilities(
    offers: Offers, limits: Limits, prices: RoundPrices, given: Integers, seed: int
) -> Floats:
    """Customers by arms, control first."""
    rate = prices.exploration_rate

    def replay(draws: Draws) -> Integers:
        return decide_within(limits, offers, draws, price(offers, draws, limits, rate))

    if len(offers) <= SMALL_ROUND:
        return count_replays(offers, given, replay, seed)
    # Given the prices, a customer's chances follow from their own posterior. Prices vary less
    # the larger the round, so fewer replays are needed to average over them.
    rng = np.random.default_rng(seed)
    replays = min(_MOST_PRICINGS, _PRICED_CELLS // (len(offers) * offers.mean.shape[1] ** 2))
    priced = [prices] + [
        price(offers, Draws.fresh(offers, rng), limits, rate) for _ in range(replays)
    ]
    best = sum(_chance_of_best(offers, one.for_the_rest, floor=0.0) for one in priced) / len(priced)
    picked = np.mean([one.treated_share for one in priced])
    treated = (1 - rate) * best + rate * picked * _chance_of_best(offers, prices.for_explorers)
    return np.column_stack([(1 - treated.sum(axis=1)).clip(min=0), treated])


def _chance_of_best(offers: Offers, prices: Prices, floor: float = -np.inf) -> Floats:
    """The chance that each treatment's surplus is the largest, and above `floor`."""
    treatments = offers.mean.shape[1]
    knots = np.linspace(-_GRID_REACH, _GRID_REACH, max(5, _GRID_KNOTS // treatments))
    batch = max(1, _GRID_CELLS // (len(knots) * treatments**2))

    def integrate(start: int) -> Floats:
        part = offers[start : start + batch]
        sd = np.maximum(part.sd, 1e-9)[:, :, None]
        mean = prices.surplus(part.mean, part.cost)[:, :, None]
        # Every treatment brings knots at its own scale, so a narrow posterior is resolved too.
        grid = np.sort((mean + sd * knots).reshape(len(part), -1), axis=1)
        grid = np.pad(np.maximum(grid, floor), ((0, 0), (1, 1)), constant_values=(floor, np.inf))
        below = special.ndtr((grid[:, None] - mean) / sd)
        below[~part.is_allowed] = 1
        # The largest surplus falls in each step with a known chance; treatments share it by
        # how fast their own distribution rises there.
        step = np.diff(below.prod(axis=1), axis=1)[:, None]
        rise = np.diff(np.log(below.clip(min=1e-300)), axis=2)
        share = rise / rise.sum(axis=1, keepdims=True).clip(min=1e-300)
        return np.asarray((step * share).sum(axis=2))

    return np.vstack(in_parallel(integrate, range(0, len(offers), batch)))
