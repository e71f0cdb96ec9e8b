"""From posteriors, values and a catalogue to one row per customer, with its reason and chances."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_bandit.decide import pilot, policy
from churn_bandit.decide.allocation import of_arm, relax
from churn_bandit.decide.offers import Economics, Offers, Posteriors, limits_of
from churn_bandit.decide.probabilities import arm_probabilities
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Mask


@dataclass(frozen=True)
class Round:
    reference_date: str
    seed: int
    budget: float | None = None
    exploration_rate: float = 0.05
    control: str = "control"
    is_pilot: bool = False
    issue_number: int = 1

    @property
    def noise_key(self) -> tuple[int, str]:
        """Whom a withdrawn round reached depends on its draws, so the next issue needs new ones."""
        return self.seed, self.reference_date + "'" * (self.issue_number - 1)


def assign(
    customers: pd.DataFrame,
    catalogue: pd.DataFrame,
    posteriors: Posteriors,
    is_eligible: Mask,
    round: Round,
) -> pd.DataFrame:
    """Decide every row of `customers`. One with an `excluded_because` gets control."""
    names = [round.control, *catalogue["treatment"]]
    economics, limits = Economics.of(customers, catalogue), limits_of(catalogue, round.budget)
    offers = Offers.of(posteriors, economics, is_eligible).within(limits)
    keys = noise.hash_ids(customers["customer_id"])
    draws = policy.Draws.keyed(keys, catalogue["treatment"], *round.noise_key)
    excluded_because = customers.reindex(columns=["excluded_because"])["excluded_because"]
    is_open = excluded_because.isna().to_numpy() & offers.is_allowed.any(axis=1)

    arm, rank, marginal_value = np.zeros(len(offers), dtype=np.intp), draws.rank.copy(), np.nan
    chances, own = np.eye(len(names))[arm], (offers[is_open], draws[is_open])
    if is_open.any() and round.is_pilot:
        arm[is_open] = pilot.decide(limits, *own)
        chances[is_open] = pilot.arm_probabilities(own[0], limits, arm[is_open], round.seed)
    elif is_open.any():
        prices = policy.price(*own, limits, round.exploration_rate)
        arm[is_open] = policy.decide_within(limits, *own, prices)
        rank[is_open] = policy.rank(arm[is_open], *own, prices)
        chances[is_open] = arm_probabilities(own[0], limits, prices, arm[is_open], round.seed)
        # On posterior means: the price under sampled values includes the draws' optimism.
        expected = np.where(own[0].is_allowed, own[0].mean, -np.inf)
        marginal_value = relax(expected, own[0].cost, limits).prices.budget

    is_random = is_open & (round.is_pilot | (draws.explore < round.exploration_rate))
    is_wanted = is_eligible & ((offers.mean + offers.sd * draws.normal > 0) | round.is_pilot)
    has_room = limits.after(arm, offers.cost).capacity >= 1
    reason = np.select(
        [~is_eligible.any(axis=1), is_random, arm > 0, ~is_wanted.any(axis=1)],
        [
            "not eligible",
            "pilot" if round.is_pilot else "exploration",
            "best value",
            "not worth the cost",
        ],
        np.where((is_wanted & has_room).any(axis=1), "over budget", "over capacity"),
    )
    sampled = posteriors.mean + posteriors.sd * draws.normal * np.sign(economics.value_per_uplift)
    # For each customer treated, one like them rests through the window as the comparison.
    rest_chance = np.minimum(chances[:, 1:].sum(axis=1) / chances[:, 0].clip(min=1e-12), 1)
    return customers.assign(
        treatment=np.array(names, dtype=object)[arm],
        reason=excluded_because.astype(object).where(excluded_because.notna(), reason),
        priority=pd.Series(rank, customers.index).where(arm > 0).rank(method="first"),
        sampled_uplift=of_arm(sampled.clip(-1, 1), arm),
        expected_uplift=of_arm(posteriors.mean, arm),
        expected_cost=of_arm(offers.cost, arm),
        expected_net_value=of_arm(offers.mean, arm),
        assignment_probability=chances[np.arange(len(arm)), arm],
        arm_probabilities=_as_json(names, chances),
        is_resting=(arm > 0) | (noise.uniform(keys, *round.noise_key, "rest") < rest_chance),
        control_rest_probability=rest_chance,
        marginal_value_of_budget=marginal_value,
    )


def _as_json(names: list[str], chances: Floats) -> list[str]:
    template = ", ".join(f"{json.dumps(name).replace('%', '%%')}: %r" for name in names)
    return [f"{{{template % tuple(row)}}}" for row in chances.tolist()]
