"""From today's customers and offers to one row per customer, with its reason and chances."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from churn_bandit.decide.allocation import Limits, Prices, of_arm, relax
from churn_bandit.decide.learning import Programme, plan_round
from churn_bandit.decide.offers import Economics, Offers, Posteriors, limits_of
from churn_bandit.decide.pilot import Pilot
from churn_bandit.decide.policy import CONTROL, EXPLORER, TRIAL, Draws, Lot, Policy
from churn_bandit.decide.probabilities import arm_probabilities, at_prices
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Round:
    """`customers` is like `churn_audience`, and `catalogue` like `churn_catalogue`."""

    customers: pd.DataFrame
    catalogue: pd.DataFrame
    posteriors: Posteriors
    is_eligible: Mask
    budget: float | None = None
    programme: Programme = field(default_factory=Programme)

    @cached_property
    def economics(self) -> Economics:
        return Economics.of(self.customers, self.catalogue)

    @cached_property
    def limits(self) -> Limits:
        return limits_of(self.catalogue, self.budget)

    @cached_property
    def offers(self) -> Offers:
        return Offers.of(self.posteriors, self.economics, self.is_eligible).within(self.limits)

    @cached_property
    def excluded_because(self) -> pd.Series:
        return self.customers.reindex(columns=["excluded_because"])["excluded_because"].astype(
            object
        )

    @cached_property
    def is_open(self) -> Mask:
        return self._among(self.excluded_because.isna())

    @cached_property
    def is_held_out_alone(self) -> Mask:
        """Would be open, but for the holdout."""
        is_free = self.customers.get("is_free", True)
        return self._among(self.excluded_because.eq("holdout") & is_free)

    def policy(self) -> Policy:
        is_resting = self._among(self.excluded_because.isin(["cooldown", "cooldown as a control"]))
        everyone = self.offers[self.is_open | is_resting]
        return plan_round(self.offers[self.is_open], everyone, self.limits, self.programme)

    def _among(self, rows: pd.Series) -> Mask:
        return np.asarray(rows.to_numpy(bool) & self.offers.is_allowed.any(axis=1))


@dataclass(frozen=True)
class _Decided:
    """For the open customers."""

    arm: Integers | int = 0
    reason: NDArray[np.str_] | str = ""
    rank: Floats | float = np.nan
    draw: Floats | float = 0.0
    learning_cost: Floats | float = 0.0
    marginal_value_of_budget: float = np.nan
    chances: Floats | float = 0.0
    holdout_chances: Floats | float = 0.0  # those that it would have had


def assign(
    round: Round, seed: int, issue: str, control: str = "control", is_pilot: bool = False
) -> pd.DataFrame:
    """Decide every customer; one who is excluded gets control. `issue` keys the draws."""
    customers, offers, posteriors = round.customers, round.offers, round.posteriors
    names, keys = [control, *round.catalogue["treatment"]], noise.hash_ids(customers["customer_id"])
    draws = Draws.keyed(keys, round.catalogue["treatment"], seed, issue)
    run = _run_pilot if is_pilot else _run_policy
    decided = run(round, draws[round.is_open], seed) if round.is_open.any() else _Decided()

    def for_everyone(of_the_open: ArrayLike, otherwise: ArrayLike) -> NDArray[Any]:
        whole = np.array(np.broadcast_to(otherwise, len(customers)))
        whole[round.is_open] = of_the_open
        return whole

    arm, chances = for_everyone(decided.arm, 0), np.zeros(offers.mean.shape)
    chances[round.is_open] = decided.chances
    chances[round.is_held_out_alone] = decided.holdout_chances
    has_room = round.is_eligible & (round.limits.capacity >= 1)
    unreached = np.select(
        [has_room.any(axis=1), round.is_eligible.any(axis=1)],
        ["over budget", "over capacity"],
        "not eligible",
    )
    ruled_out = round.excluded_because.where(round.excluded_because.notna(), unreached)

    programme_chance = chances.sum(axis=1)
    chances[~round.is_open] = 0
    chances = np.column_stack([1 - chances.sum(axis=1), chances])
    # For each customer treated, one like them rests through the window as the comparison. The
    # holdout rests as often as both together, so that it stays like those who are open.
    rest_chance = np.minimum(chances[:, 1:].sum(axis=1) / chances[:, 0], 1)
    resting = np.where(round.is_open, rest_chance, 2 * programme_chance)
    expected_uplift = of_arm(posteriors.mean, arm)
    return customers.assign(
        treatment=np.array(names, dtype=object)[arm],
        reason=for_everyone(decided.reason, ruled_out),
        priority=pd.Series(for_everyone(decided.rank, np.nan), customers.index)
        .where(arm > 0)
        .rank(method="first"),
        sampled_uplift=(expected_uplift + for_everyone(decided.draw, 0.0)).clip(-1, 1),
        expected_uplift=expected_uplift,
        expected_cost=of_arm(offers.cost, arm),
        expected_net_value=of_arm(offers.mean, arm),
        assignment_probability=chances[np.arange(len(arm)), arm],
        arm_probabilities=_as_json(names, chances),
        is_resting=(arm > 0) | (noise.uniform(keys, seed, issue, "rest") < resting),
        control_rest_probability=rest_chance,
        marginal_value_of_budget=decided.marginal_value_of_budget,
        learning_cost=for_everyone(decided.learning_cost, 0.0),
        retention_if_untreated=posteriors.retention_if_untreated[:, :1].sum(axis=1),
        programme_probability=programme_chance,
    )


def _run_pilot(round: Round, draws: Draws, seed: int) -> _Decided:
    offers, holdout = round.offers[round.is_open], round.offers[round.is_held_out_alone]
    pilot = Pilot.of(offers, round.limits)
    arm = pilot.decide(round.limits, offers, draws)
    chances = pilot.arm_probabilities(offers, round.limits, arm, seed)[:, 1:]
    served = chances.sum(axis=0) / pilot.chances(offers)[:, 1:].sum(axis=0).clip(min=1e-12)
    holdout_chances = served * pilot.chances(holdout)[:, 1:]
    return _Decided(arm, "pilot", draws.rank, chances=chances, holdout_chances=holdout_chances)


def _run_policy(round: Round, draws: Draws, seed: int) -> _Decided:
    offers, limits, policy = round.offers[round.is_open], round.limits, round.policy()
    lot = Lot(policy, offers, draws)
    prices = lot.price(limits)
    arm = lot.decide_within(limits, prices)
    # At the best plan's prices, these differences add up to the profit that the round gives up.
    best = relax(policy.reserve.worthwhile(offers, offers.mean), offers.cost, limits)
    surplus = best.prices.surplus(offers.mean, offers.cost)
    per_uplift = round.economics.value_per_uplift[round.is_open]
    drawn = np.divide(
        lot.sampled - offers.mean, per_uplift, np.zeros_like(offers.mean), where=per_uplift != 0
    )
    return _Decided(
        arm,
        _reasons(lot, limits, prices, arm),
        lot.rank(arm),
        draw=of_arm(drawn, arm),
        learning_cost=of_arm(surplus, best.arm) - of_arm(surplus, arm),
        marginal_value_of_budget=best.prices.budget,
        chances=arm_probabilities(lot, limits, prices, arm, seed)[:, 1:],
        holdout_chances=at_prices(policy, round.offers[round.is_held_out_alone], prices),
    )


def _reasons(lot: Lot, limits: Limits, prices: Prices, arm: Integers) -> NDArray[np.str_]:
    is_chosen = (prices.surplus(lot.value, lot.offers.cost) > 0).any(axis=1)
    has_room = limits.after(arm, lot.offers.cost).capacity >= 1
    reasons = {
        "exploration": lot.group == EXPLORER,
        "trial": lot.group >= TRIAL,
        "best value": arm > 0,
        "control group": (lot.group == CONTROL) & is_chosen,
        "over budget": ((lot.value > 0) & has_room).any(axis=1),
        "over capacity": (lot.value > 0).any(axis=1),
        "worth more later": ((lot.sampled > 0) & lot.offers.is_allowed).any(axis=1),
    }
    return np.select(list(reasons.values()), list(reasons), "not worth the cost")


def _as_json(names: list[str], chances: Floats) -> list[str]:
    template = ", ".join(f"{json.dumps(name).replace('%', '%%')}: %r" for name in names)
    return [f"{{{template % tuple(row)}}}" for row in chances.tolist()]
