"""What each way of spending a budget would earn, judged on past decisions (Dudik et al., 2011).

The past population is scaled to the size of one round.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.evaluation.held_out import HeldOut
from churn_bandit.intervals import Z90, Clusters
from churn_bandit.policy.allocation import Limits, with_control
from churn_bandit.policy.economics import Economics
from churn_bandit.policy.thompson import Luck, Offers, play

OURS, PAST = "churn_bandit", "what was done"
BUDGET_MULTIPLES = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0]
_PRICING_ROWS = 20_000

Plan = NDArray[np.float64]  # Decisions by treatments: the chance of being given each.


@dataclass(frozen=True)
class Replay:
    held_out: HeldOut
    economics: Economics
    is_allowed: NDArray[np.bool_]
    capacity: NDArray[np.float64]
    customers: NDArray[np.uint64]
    round_size: int
    exploration_rate: float
    seed: int

    @cached_property
    def weight(self) -> NDArray[np.float64]:
        """How many of a round's customers each past decision stands for."""
        weight = self.held_out.population_weight[:, :1]
        return weight * self.round_size / weight.sum()

    @cached_property
    def offers(self) -> Offers:
        held_out, economics = self.held_out, self.economics
        cost = economics.cost(held_out.retention_if_untreated + held_out.uplift_mean)
        mean = held_out.uplift_mean * economics.lifetime_value - cost
        return Offers(
            mean, held_out.uplift_sd * np.abs(economics.value_per_uplift), cost, self.is_allowed
        )

    @cached_property
    def luck(self) -> Luck:
        return Luck.draw(self.offers, np.random.default_rng(self.seed))

    @cached_property
    def _reach(self) -> NDArray[np.float64]:
        """A treatment is graded on the dates when it was on offer, which stand for all dates."""
        is_offered = self.held_out.past_chance > 0
        is_offered |= ~is_offered.any(axis=0)
        return is_offered / np.average(is_offered, axis=0, weights=self.weight[:, 0])

    def ours(self, budget: float) -> Plan:
        """Prices come from a sample drawn like a round, and are then applied to every decision."""
        offers, luck = self.offers, self.luck
        ends = np.cumsum(self.weight[:, 0]) / self.round_size * _PRICING_ROWS
        rows = np.searchsorted(ends, np.arange(_PRICING_ROWS) + 0.5)
        rows = rows[offers.is_allowed[rows].any(axis=1)]
        if not len(rows):
            return np.zeros_like(offers.mean)
        limits = Limits(budget, self.capacity).scaled(_PRICING_ROWS / self.round_size)
        sample = offers[rows]
        played = play(
            sample, limits, self.exploration_rate, Luck.draw(sample, np.random.default_rng(0))
        )

        is_allowed = offers.is_allowed & (self.capacity >= 1) & (offers.cost <= budget)
        value = np.where(is_allowed, offers.mean + offers.sd * luck.normal, -np.inf)
        best = with_control(played.prices.surplus(value, offers.cost)).argmax(axis=1)
        favourite = played.explorer_prices.surplus(value, offers.cost).argmax(axis=1) + 1
        is_picked = (luck.rank < played.treated_share) & is_allowed.any(axis=1)
        arm = np.where(luck.explore < self.exploration_rate, favourite * is_picked, best)
        return np.eye(value.shape[1] + 1)[arm, 1:]

    def riskiest_first(self, budget: float) -> Plan:
        """With whichever one treatment is expected to earn most that way."""
        order = np.argsort(self.held_out.retention_if_untreated[:, 0], kind="stable")
        taken = (self.weight * self.is_allowed)[order]
        fits = ((taken * self.offers.cost[order]).cumsum(axis=0) <= budget) & (
            taken.cumsum(axis=0) <= self.capacity
        )
        return self._best_column((fits[np.argsort(order)] & self.is_allowed).astype(float))

    def single_treatment(self, budget: float) -> Plan:
        """The best one treatment, given to customers at random."""
        taken = self.weight * self.is_allowed
        affordable = budget / (taken * self.offers.cost).sum(axis=0).clip(min=1e-9)
        share = np.minimum(affordable, self.capacity / taken.sum(axis=0).clip(min=1e-9))
        return self._best_column(self.is_allowed * share.clip(max=1))

    def at_random(self, budget: float) -> Plan:
        plan = self.is_allowed / self.is_allowed.sum(axis=1, keepdims=True).clip(min=1)
        plan = plan * min(1.0, budget / max(self.spend(plan), 1e-9))
        return plan * (self.capacity / (self.weight * plan).sum(axis=0).clip(min=1e-9)).clip(max=1)

    def spend(self, plan: Plan) -> float:
        return float((self.weight * plan * self.offers.cost).sum())

    def _best_column(self, plans: Plan) -> Plan:
        expected = np.where(
            plans.any(axis=0), (self.weight * plans * self.offers.mean).sum(axis=0), -np.inf
        )
        return plans * (np.arange(len(expected)) == expected.argmax())

    def graded_weights(self, budget: float) -> dict[str, NDArray[np.float64]]:
        plans = {
            OURS: self.ours(budget),
            "churn risk": self.riskiest_first(budget),
            "best single treatment": self.single_treatment(budget),
            "random": self.at_random(budget),
            "nothing": np.zeros_like(self.offers.mean),
        }
        weights = {name: self.weight * plan * self._reach for name, plan in plans.items()}
        return weights | {PAST: self.weight * self.held_out.past_chance}


def policy_values(replay: Replay, budget: float | None) -> pd.DataFrame:
    """Around the budget or, without one, around what our policy would spend unchecked."""
    held_out, economics, clusters = replay.held_out, replay.economics, Clusters(replay.customers)
    cost = economics.fixed_cost + economics.cost_if_retained * held_out.observed_retention
    profit = held_out.observed_uplift * economics.lifetime_value - cost
    doubt = held_out.uplift_sd * ~held_out.is_measured
    shares = replay.weight[:, 0] / replay.round_size

    def estimate(name: str, weights: NDArray[np.float64], in_money: bool) -> dict[str, float]:
        gains = (weights * (profit if in_money else held_out.observed_uplift)).sum(axis=1)
        # Where the prediction stood in, its errors are taken to point all one way.
        assumed = (weights * doubt * (economics.lifetime_value if in_money else 1)).sum(axis=0)
        error = np.hypot(clusters.error(gains - shares * gains.sum()), np.linalg.norm(assumed))
        total = gains.sum()
        return {
            name: total,
            f"{name}_lower": total - Z90 * error,
            f"{name}_upper": total + Z90 * error,
        }

    base = (
        budget or replay.spend(replay.ours(np.inf)) or replay.spend(replay.at_random(np.inf)) / 10
    )
    rows = []
    for multiple in BUDGET_MULTIPLES:
        policies = replay.graded_weights(multiple * base)
        for policy, weights in policies.items():
            rows.append(
                {
                    "policy": policy,
                    "budget_multiple": multiple,
                    "budget": multiple * base,
                    "customers_treated": weights.sum(),
                    "cost": (weights * replay.offers.cost).sum(),
                    "measured_share": np.average(held_out.is_measured, weights=weights)
                    if weights.any()
                    else None,
                    **estimate("customers_saved", weights, in_money=False),
                    **estimate("net_profit", weights, in_money=True),
                    **estimate("our_gain", policies[OURS] - weights, in_money=True),
                }
            )
    return pd.DataFrame(rows)
