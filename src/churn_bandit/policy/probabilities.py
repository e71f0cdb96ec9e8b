"""Each customer's chance of each arm, after sampling, exploration, budget and capacity."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from churn_bandit.policy.allocation import Limits, Prices
from churn_bandit.policy.thompson import Luck, Offers, Round, play

# In a small round one customer's draw moves the prices, so whole rounds are replayed and counted.
SMALL_ROUND = 200
_COUNTED_REPLAYS = 600
_PRICED_CELLS = 300_000
_GRID_CELLS = 4_000_000


def count_replays(
    offers: Offers, given: NDArray[np.intp], replay: Callable[[Luck], NDArray[np.intp]], seed: int
) -> NDArray[np.float64]:
    """The real round is one of those counted, so what happened never has probability 0."""
    rng = np.random.default_rng(seed)
    arms = [given, *(replay(Luck.draw(offers, rng)) for _ in range(_COUNTED_REPLAYS))]
    return np.asarray(np.eye(offers.mean.shape[1] + 1)[np.array(arms)].mean(axis=0))


def arm_probabilities(
    offers: Offers, limits: Limits, exploration_rate: float, played: Round, seed: int
) -> NDArray[np.float64]:
    """Customers by arms, control first."""
    if len(offers) <= SMALL_ROUND:
        return count_replays(
            offers, played.arm, lambda luck: play(offers, limits, exploration_rate, luck).arm, seed
        )
    # Given the prices, a customer's chances follow from their own posterior. Prices vary less
    # the larger the round, so fewer replays are needed to average over them.
    rng = np.random.default_rng(seed)
    replays = min(24, _PRICED_CELLS // (len(offers) * offers.mean.shape[1] ** 2))
    rounds = [played] + [
        play(offers, limits, exploration_rate, Luck.draw(offers, rng)) for _ in range(replays)
    ]
    treated = np.zeros_like(offers.mean)
    for one in rounds:
        treated += (1 - exploration_rate) * _chance_of_best(offers, one.prices, floor=0.0)
    picked = exploration_rate * np.mean([one.treated_share for one in rounds])
    treated = treated / len(rounds) + picked * _chance_of_best(offers, played.explorer_prices)
    return np.column_stack([(1 - treated.sum(axis=1)).clip(min=0), treated])


def _chance_of_best(offers: Offers, prices: Prices, floor: float = -np.inf) -> NDArray[np.float64]:
    """The chance that each treatment's surplus is the largest, and above `floor`."""
    treatments = offers.mean.shape[1]
    knots = np.linspace(-4, 4, max(5, 36 // treatments))
    batch = max(1, _GRID_CELLS // (len(knots) * treatments**2))
    chances = []
    for start in range(0, len(offers), batch):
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
        chances.append((step * share).sum(axis=2))
    return np.vstack(chances)
