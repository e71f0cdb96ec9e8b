"""Each customer's chance of each arm, after sampling, exploration, budget and capacity."""

from collections.abc import Callable

import numpy as np
from scipy import special

from churn_bandit.decide.allocation import Limits, Prices, as_shares
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import LEAST_CONTROL_CHANCE, Draws, Lot, Policy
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
    return with_control_chance(as_shares(np.array(arms), offers.mean.shape[1]).mean(axis=0))


def with_control_chance(treated: Floats) -> Floats:
    """Control's chance is known never to be below its floor, whatever a count or a sum says."""
    most = 1 - LEAST_CONTROL_CHANCE - 1e-12
    treated = treated * most / treated.sum(axis=1, keepdims=True).clip(min=most)
    return np.column_stack([1 - treated.sum(axis=1), treated])


def arm_probabilities(
    lot: Lot, limits: Limits, prices: Prices, given: Integers, seed: int
) -> Floats:
    """Customers by arms, control first. The round's own `lot` gave `prices` and `given`."""
    policy, offers = lot.policy, lot.offers

    def replay(draws: Draws) -> tuple[Lot, Prices, Integers]:
        lot = Lot(policy, offers, draws)
        prices = lot.price(limits)
        return lot, prices, lot.decide_within(limits, prices)

    if len(offers) <= SMALL_ROUND:
        return count_replays(offers, given, lambda draws: replay(draws)[2], seed)

    # Given the prices, a customer's chances follow from their own posterior. Prices vary less
    # the larger the round, so fewer replays are needed to average over them.
    def chances(lot: Lot, prices: Prices, arm: Integers) -> Floats:
        """With the moves that make limits hold exactly. The set aside queue at random."""
        is_sampled, got, wanted = lot.is_sampled[:, None], arms[arm], arms[lot.decide(prices)]
        refused = ((wanted - got) * ~is_sampled).sum(axis=0)
        served = 1 - refused / (wanted * ~is_sampled).sum(axis=0).clip(min=1)
        best = sampled * _chance_of_best(policy, offers, prices) + (got - wanted) * is_sampled
        return np.asarray(served * set_aside + best)

    rng, arms = np.random.default_rng(seed), np.eye(offers.mean.shape[1] + 1)[:, 1:]
    set_aside, sampled = policy.set_aside_chances(offers)
    replays = min(_MOST_PRICINGS, _PRICED_CELLS // (len(offers) * offers.mean.shape[1] ** 2))
    total = chances(lot, prices, given)
    for _ in range(replays):
        total += chances(*replay(Draws.fresh(offers, rng)))
    return never_zero(total / (1 + replays), given)


def never_zero(treated: Floats, given: Integers) -> Floats:
    """With control's chance first. The arm that was given had some chance."""
    is_given = given[:, None] == np.arange(1, treated.shape[1] + 1)
    treated = np.where(is_given & (treated < 1e-9), 1 / _COUNTED_REPLAYS, treated)
    return with_control_chance(treated.clip(min=0))


def at_prices(policy: Policy, offers: Offers, prices: Prices, served: Floats | float) -> Floats:
    """Customers by treatments, were the prices fixed. Of those set aside, a share is `served`."""
    set_aside, sampled = policy.set_aside_chances(offers)
    return served * set_aside + sampled * _chance_of_best(policy, offers, prices)


def _chance_of_best(policy: Policy, offers: Offers, prices: Prices) -> Floats:
    """The chance that each treatment's surplus is the largest of those that clear their floor."""
    treatments = offers.mean.shape[1]
    knots = np.linspace(-_GRID_REACH, _GRID_REACH, max(5, _GRID_KNOTS // treatments))
    batch = max(1, _GRID_CELLS // (len(knots) * treatments**2))

    def integrate(start: int) -> Floats:
        part = offers[start : start + batch]
        sd = np.maximum(policy.draw_sd(part), 1e-9)[:, :, None]
        # A surplus of exactly 0 wins nothing.
        mean = prices.surplus(part.mean, part.cost)[:, :, None] - 1e-8
        floor = prices.surplus(policy.reserve(part), part.cost).clip(min=0)[:, :, None]
        # Every treatment brings knots at its own scale, so a narrow posterior is resolved too.
        grid = np.sort(
            np.maximum(mean + sd * knots, floor).reshape(len(part), len(knots) * treatments)
        )
        grid = np.pad(grid, ((0, 0), (1, 1)), constant_values=(0, np.inf))
        below = special.ndtr((np.maximum(grid[:, None], floor) - mean) / sd)
        below[~part.is_allowed] = 1
        # The largest surplus falls in each step with a known chance; treatments share it by
        # how fast their own distribution rises there.
        step = np.diff(below.prod(axis=1), axis=1)[:, None]
        rise = np.diff(np.log(below.clip(min=1e-300)), axis=2)
        share = rise / rise.sum(axis=1, keepdims=True).clip(min=1e-300)
        return np.asarray((step * share).sum(axis=2))

    starts = range(0, len(offers) or 1, batch)
    return np.vstack(in_parallel(integrate, starts) if len(starts) > 1 else [integrate(0)])
