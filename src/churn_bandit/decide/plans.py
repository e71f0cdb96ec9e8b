"""A plan is all that a batch of customers needs to be decided without the others.

A round that fits in memory is settled as a whole, and its plan only looks customers up. In a larger
one, each customer is decided at the round's prices.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit.decide.allocation import MONEY_UNITS, Limits, Prices, of_arm, relax, with_edge
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.pilot import Pilot
from churn_bandit.decide.policy import CONTROL, EXPLORER, TRIAL, Lot, Policy
from churn_bandit.decide.pricing import Bids, find_prices, left_after, usage
from churn_bandit.decide.probabilities import arm_probabilities, at_prices, never_zero
from churn_bandit.decide.round import Round
from churn_bandit.stats.arrays import Floats, Integers, Mask

# Calls a function on every batch of the open customers.
Each = Callable[[Callable[[Round], Any]], list[Any]]
# For the open customers: their chances by treatment, and a row with their arm and its reason.
Decided = tuple[Floats, pd.DataFrame]


class Plan(Protocol):
    @property
    def marginal_value_of_budget(self) -> float: ...

    def chances(self, offers: Offers) -> Floats:
        """By treatment, for customers like these."""

    def decide(self, batch: Round) -> Decided: ...


def make_plan(sample: Round, each: Each, is_pilot: bool) -> Plan | None:
    """None if nobody is open."""
    if not sample.is_open.any():
        return None
    if (stands_for := float(sample.stands_for[sample.is_open][0])) == 1:
        plan, decided = _settle_pilot(sample) if is_pilot else _settle_policy(sample)
        return _Settled(plan, pd.Index(sample.customers["customer_id"][sample.is_open]), decided)
    return (_size_pilot if is_pilot else _price_policy)(sample, each, stands_for)


@dataclass(frozen=True)
class _Settled:
    plan: Plan
    ids: pd.Index
    decided: Decided

    @property
    def marginal_value_of_budget(self) -> float:
        return self.plan.marginal_value_of_budget

    def chances(self, offers: Offers) -> Floats:
        return self.plan.chances(offers)

    def decide(self, batch: Round) -> Decided:
        rows = self.ids.get_indexer(batch.customers["customer_id"][batch.is_open])
        return self.decided[0][rows], self.decided[1].iloc[rows]


@dataclass(frozen=True)
class _PilotPlan:
    pilot: Pilot
    served: Floats  # by treatment, the share of those who draw it for whom there is room
    marginal_value_of_budget: float = np.nan

    def chances(self, offers: Offers) -> Floats:
        return np.asarray(self.served * self.pilot.chances(offers)[:, 1:])

    def decide(self, batch: Round) -> Decided:
        arm = self.pilot.draw(batch.open_offers, batch.open_draws)
        return self.chances(batch.open_offers), _pilot_rows(batch, arm)


def _pilot_rows(batch: Round, arm: Integers) -> pd.DataFrame:
    return pd.DataFrame({"arm": arm, "reason": "pilot", "random_rank": batch.open_draws.rank})


def _settle_pilot(whole: Round) -> tuple[Plan, Decided]:
    offers, pilot = whole.open_offers, Pilot.of(whole.open_offers, whole.limits)
    arm = pilot.decide(whole.limits, offers, whole.open_draws)
    chances = pilot.arm_probabilities(offers, whole.limits, arm, whole.seed)[:, 1:]
    served = chances.sum(axis=0) / pilot.chances(offers)[:, 1:].sum(axis=0).clip(min=1e-12)
    return _PilotPlan(pilot, served), (chances, _pilot_rows(whole, arm))


def _size_pilot(sample: Round, each: Each, stands_for: float) -> Plan:
    pilot = Pilot.of(sample.open_offers, sample.limits.scaled(1 / stands_for))
    drawn = _queued(each, lambda batch: pilot.draw(batch.open_offers, batch.open_draws))
    return _PilotPlan(pilot, _served(drawn, sample.limits))


@dataclass(frozen=True)
class _PolicyPlan:
    policy: Policy
    prices: Prices
    best_prices: Prices  # of the plan that is best on posterior means
    has_room: Mask  # by treatment
    served: Floats | float = 1  # by treatment, the share of those set aside for whom there is room

    @property
    def marginal_value_of_budget(self) -> float:
        return self.best_prices.budget

    def chances(self, offers: Offers) -> Floats:
        return at_prices(self.policy, offers, self.prices, self.served)

    def decide(self, batch: Round) -> Decided:
        offers = batch.open_offers
        lot = Lot(self.policy, offers, batch.open_draws)
        arm = lot.decide(self.prices)
        best = self.best_prices.choose(_best_value(self.policy, offers), offers.cost)
        return never_zero(self.chances(offers), arm)[:, 1:], self.rows(batch, lot, arm, best)

    def rows(self, batch: Round, lot: Lot, arm: Integers, best: Integers) -> pd.DataFrame:
        offers, per_uplift = lot.offers, batch.economics.value_per_uplift[batch.is_open]
        drawn = np.divide(
            lot.sampled - offers.mean, per_uplift, np.zeros_like(offers.mean), where=per_uplift != 0
        )
        # At the best plan's prices, these differences add up to the profit that the round gives up.
        surplus = self.best_prices.surplus(offers.mean, offers.cost)
        by_value = np.where(lot.is_sampled, 1, np.nan)
        return pd.DataFrame(
            {
                "arm": arm,
                "reason": self._reasons(lot, arm),
                "random_rank": lot.random_rank,
                "sampled_value": by_value * of_arm(lot.sampled, arm),
                "surplus": by_value * of_arm(self.prices.surplus(lot.sampled, offers.cost), arm),
                "draw": of_arm(drawn, arm),
                "learning_cost": of_arm(surplus, best) - of_arm(surplus, arm),
                "learning_cost_as_control": of_arm(surplus, best),
            }
        )

    def _reasons(self, lot: Lot, arm: Integers) -> NDArray[np.str_]:
        is_chosen = (self.prices.surplus(lot.value, lot.offers.cost) > 0).any(axis=1)
        reasons = {
            "exploration": lot.group == EXPLORER,
            "trial": lot.group >= TRIAL,
            "best value": arm > 0,
            "control group": (lot.group == CONTROL) & is_chosen,
            "over budget": ((lot.value > 0) & self.has_room).any(axis=1),
            "over capacity": (lot.value > 0).any(axis=1),
            "worth more later": ((lot.sampled > 0) & lot.offers.is_allowed).any(axis=1),
        }
        return np.select(list(reasons.values()), list(reasons), "not worth the cost")


def _best_value(policy: Policy, offers: Offers) -> Floats:
    return policy.reserve.worthwhile(offers, offers.mean)


def _settle_policy(whole: Round) -> tuple[Plan, Decided]:
    offers, limits, policy = whole.open_offers, whole.limits, whole.policy()
    lot = Lot(policy, offers, whole.open_draws)
    prices = lot.price(limits)
    arm = lot.decide_within(limits, prices)
    best = relax(_best_value(policy, offers), offers.cost, limits)
    plan = _PolicyPlan(policy, prices, best.prices, limits.after(arm, offers.cost).capacity >= 1)
    chances = arm_probabilities(lot, limits, prices, arm, whole.seed)[:, 1:]
    return plan, (chances, plan.rows(whole, lot, arm, best.arm))


def _price_policy(sample: Round, each: Each, stands_for: float) -> Plan:
    def price(value: Callable[[Round], Floats], limits: Limits) -> Prices:
        bid = partial(_bids, value)
        return find_prices(
            lambda work: each(lambda batch: work(bid(batch))), bid(sample), stands_for, limits
        )

    sketch = sample.policy()

    def best_value(batch: Round) -> Floats:
        return with_edge(
            _best_value(sketch, batch.open_offers), special.ndtr(batch.open_draws.normal)
        )

    best_prices = price(best_value, sample.limits)
    # A sample cannot price a capacity of a hundred among millions, and explorers would fill it.
    policy = replace(sketch, best_prices=best_prices)

    def lot(batch: Round) -> Lot:
        return Lot(policy, batch.open_offers, batch.open_draws)

    def drawn_value(batch: Round) -> Floats:
        drawn = lot(batch)
        return np.where(drawn.is_sampled[:, None] & (drawn.value > 0), drawn.value, -np.inf)

    set_aside = _queued(each, lambda batch: lot(batch).set_aside)
    served = _served(set_aside, sample.limits)
    prices = price(drawn_value, left_after(sample.limits, served @ set_aside))
    return _PolicyPlan(policy, prices, best_prices, prices.capacity == 0, served)


def _bids(value: Callable[[Round], Floats], batch: Round) -> Bids:
    return Bids(value(batch), batch.open_offers.cost, batch.uniform("price")[batch.is_open])


def _queued(each: Each, arms: Callable[[Round], Integers]) -> Floats:
    """By treatment, the `usage` of those who are given it."""

    def by_treatment(batch: Round) -> list[Floats]:
        arm, cost = arms(batch), batch.open_offers.cost
        return [usage(arm * (arm == own + 1), cost) for own in range(cost.shape[1])]

    return np.asarray(np.sum(each(by_treatment), axis=0))


def _served(queued: Floats, limits: Limits) -> Floats:
    """By treatment, the share that a queue in random order serves."""
    spend, places = queued[:, 0] / MONEY_UNITS, queued[:, 1:].diagonal()
    # Each treatment's queue ends at its capacity, or where the money does.
    within = np.minimum(limits.capacity / places.clip(min=1), 1)
    ends = np.r_[0, np.sort(within)]
    money_ends = np.interp(limits.budget, np.minimum(ends[:, None], within) @ spend, ends)
    return np.where(spend > 0, np.minimum(within, money_ends), within)
