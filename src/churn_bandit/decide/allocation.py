"""The multiple-choice knapsack: at most one treatment each, within a budget and capacities.

Its linear relaxation is solved by a price on spend and on each capacity. Prices from a sample
settle nearly every customer, so the solver only ever sees those near a tie.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from churn_bandit.stats.arrays import Floats, Integers, Mask

# Money is counted in whole ten-thousandths, so that limits hold exactly.
MONEY_UNITS = 10_000
_SOLVER_ROWS = 1000
_THINNING = 8
_SHORTLIST = 500
_TIE_BREAK = 1e-5
_LARGEST_OBJECTIVE = 1e5  # The solver fails on far larger values.


def to_units(money: Floats | float) -> Floats:
    return np.asarray(np.round(np.asarray(money) * MONEY_UNITS))


@dataclass(frozen=True)
class Limits:
    """Infinite where there is no limit. `capacity` has one entry per treatment."""

    budget: float
    capacity: Floats

    @property
    def budget_units(self) -> float:
        return float(np.floor(np.round(self.budget * MONEY_UNITS, 3)))

    def after(self, arm: Integers, cost: Floats, stands_for: Floats | float = 1) -> Limits:
        """What is left once these arms are given; negative where they go over."""
        size = np.full(len(arm), stands_for, float)
        spent = to_units(of_arm(cost, arm)) @ size
        used = np.bincount(arm, size, len(self.capacity) + 1)[1:]
        return Limits((self.budget_units - spent) / MONEY_UNITS, self.capacity - used)

    def less(self, spend: float, places: Floats) -> Limits:
        """What is left to give out, which is never below nothing."""
        return Limits(max(self.budget - spend, 0), (self.capacity - places).clip(min=0))

    @property
    def is_respected(self) -> bool:
        return bool(self.budget >= 0 and (self.capacity >= 0).all())

    def scaled(self, share: float) -> Limits:
        return Limits(self.budget * share, self.capacity * share)

    def thin(self, customers: Floats, cost: Floats) -> Floats:
        """The share to keep of these customers, rows by treatments, for an even cut that fits.

        What is free needs no budget.
        """
        kept = share_that_fits(customers.sum(axis=0), self.capacity)
        affordable = share_that_fits((kept * customers * cost).sum(), self.budget)
        return kept * np.where(cost > 0, affordable, 1)

    def admit(self, arm: Integers, cost: Floats) -> Integers:
        """Serve a queue in order; those who come after a limit is reached get control."""
        given = arm[:, None] == np.arange(1, len(self.capacity) + 1)
        arm = np.where((given & (given.cumsum(axis=0) > self.capacity)).any(axis=1), 0, arm)
        units = to_units(of_arm(cost, arm))
        return np.where((units.cumsum() > self.budget_units) & (units > 0), 0, arm)


@dataclass(frozen=True)
class Prices:
    """What one more unit of budget, and one more place on each treatment, would earn."""

    budget: float
    capacity: Floats

    def surplus(self, value: Floats, cost: Floats) -> Floats:
        return value - self.budget * cost - self.capacity

    def choose(self, value: Floats, cost: Floats) -> Integers:
        return np.asarray(with_control(self.surplus(value, cost)).argmax(axis=1))


@dataclass(frozen=True)
class Allocation:
    arm: Integers  # 0 is control; k is column k - 1
    prices: Prices


@dataclass(frozen=True)
class Relaxation:
    shares: Floats  # Rows by treatments: 0 or 1, but for a few rows at the margin.
    prices: Prices

    @property
    def arm(self) -> Integers:
        """Rows that are split are left untreated."""
        return np.asarray(with_control(np.floor(self.shares + 1e-7)).argmax(axis=1))


def share_that_fits(wanted: Floats | float, limit: Floats | float) -> Floats:
    return np.where(wanted > limit, limit / np.maximum(wanted, 1e-9), 1.0)


def as_shares(arm: Integers, treatments: int) -> Floats:
    return np.eye(treatments + 1)[arm, 1:]


def with_control(by_treatment: Floats) -> Floats:
    return np.column_stack([np.zeros(len(by_treatment)), by_treatment])


def of_arm(by_treatment: Floats, arm: Integers) -> Floats:
    """Each row's entry for its own arm; 0 for control."""
    return with_control(by_treatment)[np.arange(len(arm)), arm]


def top_two(by_arm: Floats) -> Floats:
    """Each row's second best entry, and then each row's best."""
    return np.partition(by_arm, -2, axis=1)[:, -2:].T


def within_reach(cost: Floats, limits: Limits) -> Mask:
    return (to_units(cost) <= limits.budget_units) & (limits.capacity >= 1)


def allocate(value: Floats, cost: Floats, limits: Limits) -> Allocation:
    """Maximise total `value`. Both are customers by treatments; -inf forbids a pair."""
    relaxed = relax(value, cost, limits)
    return Allocation(settle(relaxed.arm, value, cost, limits, relaxed.prices), relaxed.prices)


def relax(
    value: Floats, cost: Floats, limits: Limits, stands_for: Floats | float = 1
) -> Relaxation:
    """The relaxation's optimum. A row may stand for several customers."""
    value = with_edge(value, np.random.default_rng(0).random(value.shape))
    size = np.full(len(value), stands_for, float)
    return _relax(np.where(within_reach(cost, limits), value, -np.inf), cost, limits, size)


def with_edge(value: Floats, uniform: Floats) -> Floats:
    """Among equal customers no price would settle anyone, so each gets a slight edge."""
    return np.where(value > 0, value * (1 + _TIE_BREAK * uniform), -np.inf)


def settle(
    arm: Integers,
    value: Floats,
    cost: Floats,
    limits: Limits,
    prices: Prices,
) -> Integers:
    """Prices keep limits only nearly: drop those who fit last, and spend what is left over."""
    queue = np.argsort(-of_arm(prices.surplus(value, cost), arm), kind="stable")
    settled = np.empty_like(arm)
    settled[queue] = limits.admit(arm[queue], cost[queue])
    while _upgrade(settled, value, cost, limits):
        pass
    return settled


def _relax(value: Floats, cost: Floats, limits: Limits, stands_for: Floats) -> Relaxation:
    favourite, treatments = with_control(value).argmax(axis=1), value.shape[1]
    if limits.after(favourite, cost, stands_for).is_respected:
        return Relaxation(as_shares(favourite, treatments), Prices(0.0, np.zeros(treatments)))
    if len(value) <= _SOLVER_ROWS:
        return solve(value, cost, limits, stands_for)

    few = slice(None, None, _THINNING)
    prices = _relax(value[few], cost[few], limits.scaled(1 / _THINNING), stands_for[few]).prices
    size, places = int(8 * np.sqrt(len(value))), limits.capacity / stands_for.mean()
    while size < len(value):
        surplus = with_control(prices.surplus(value, cost))
        arm, close = surplus.argmax(axis=1), _undecided(surplus, places, size)
        arm[close] = 0
        left = limits.after(arm, cost, stands_for)
        size *= 2
        if not left.is_respected:
            continue
        solved = solve(value[close], cost[close], left, stands_for[close])
        surplus = solved.prices.surplus(value, cost)
        regret = with_control(surplus).max(axis=1) - of_arm(surplus, arm)
        regret[close] = 0
        arm[close] = solved.arm
        # The settled customers' regret at the new prices bounds the distance from the optimum.
        if regret @ stands_for <= 1e-6 * of_arm(value, arm) @ stands_for:
            shares = as_shares(arm, treatments)
            shares[close] = solved.shares
            return Relaxation(shares, solved.prices)
    return solve(value, cost, limits, stands_for)


def _undecided(surplus: Floats, capacity: Floats, size: int) -> Integers:
    """Those nearest a tie, and the keenest for a treatment with too few places to sample."""
    second, best = top_two(surplus)
    close, few = [np.argpartition(best - second, size)[:size]], size // (2 * len(capacity))
    for treatment in np.flatnonzero(capacity < few):
        own = surplus[:, treatment + 1]
        keenest_first = np.argsort(np.where(own == best, second, best) - own, kind="stable")
        close.append(keenest_first[: 2 * few])
    return np.unique(np.concatenate(close))


def solve(
    value: Floats, cost: Floats, limits: Limits, stands_for: Floats | float = 1
) -> Relaxation:
    """By the solver, on every row."""
    size = np.broadcast_to(stands_for, len(value))
    customers, treatments = value.shape
    row, column = np.nonzero(value > 0)
    shares, prices = np.zeros(value.shape), np.zeros(1 + treatments)
    if len(row):
        usage = np.vstack([cost[row, column], column == np.arange(treatments)[:, None]])
        usage, earned = usage * size[row], value[row, column] * size[row]
        bounds = np.r_[limits.budget, limits.capacity]
        binds = np.isfinite(bounds)
        one_each = sparse.csr_array(
            (np.ones(len(row)), (row, np.arange(len(row)))), shape=(customers, len(row))
        )
        unit = max(earned.max() / _LARGEST_OBJECTIVE, 1)
        solution = optimize.linprog(
            -earned / unit,
            A_ub=sparse.vstack([one_each, sparse.csr_array(usage[binds])]),
            b_ub=np.r_[np.ones(customers), bounds[binds]],
            method="highs-ds" if customers <= _SOLVER_ROWS else "highs-ipm",
            options={"presolve": False},
        )
        shares[row, column] = solution.x.clip(0, 1)
        prices[binds] = unit * np.maximum(-solution.ineqlin.marginals[customers:], 0)
    return Relaxation(shares, Prices(float(prices[0]), prices[1:]))


def _upgrade(arm: Integers, value: Floats, cost: Floats, limits: Limits) -> bool:
    """Spend what rounding left over, best return first. Changes `arm`; says whether it did."""
    left = limits.after(arm, cost)
    units, places = left.budget_units, np.r_[np.inf, left.capacity]
    gain = value - of_arm(value, arm)[:, None]
    extra = to_units(cost) - to_units(of_arm(cost, arm))[:, None]
    row, column = np.nonzero((gain > 0) & (extra <= units) & (left.capacity >= 1))
    best_first = np.argsort(-gain[row, column] / np.maximum(extra[row, column], 1e-3))[:_SHORTLIST]
    moved: set[int] = set()
    for customer, treatment in zip(row[best_first], column[best_first], strict=True):
        fits = extra[customer, treatment] <= units and places[treatment + 1] >= 1
        if fits and customer not in moved:
            units -= extra[customer, treatment]
            places[arm[customer]] += 1
            places[treatment + 1] -= 1
            arm[customer] = treatment + 1
            moved.add(customer)
    return bool(moved)
