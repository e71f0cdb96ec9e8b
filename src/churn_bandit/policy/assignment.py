"""From posteriors, values and a catalogue to one decision per customer."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit import noise
from churn_bandit.policy.allocation import Limits, of_arm, within_reach
from churn_bandit.policy.economics import Economics
from churn_bandit.policy.probabilities import arm_probabilities
from churn_bandit.policy.thompson import Luck, Offers, play


@dataclass(frozen=True)
class Rules:
    reference_date: str
    seed: int
    budget: float | None = None
    exploration_rate: float = 0.05
    control: str = "control"


@dataclass(frozen=True)
class Beliefs:
    """Customers by treatments, in the order of the two tables given to `assign`."""

    mean: NDArray[np.float64]
    sd: NDArray[np.float64]
    retention_if_untreated: NDArray[np.float64]


def assign(
    customers: pd.DataFrame,
    catalogue: pd.DataFrame,
    beliefs: Beliefs,
    is_eligible: NDArray[np.bool_],
    rules: Rules,
) -> pd.DataFrame:
    """Decide every row of `customers`. One with an `excluded_because` gets control."""
    names = [rules.control, *catalogue["treatment"]]
    economics = Economics.of(customers, catalogue)
    cost = economics.cost(beliefs.retention_if_untreated + beliefs.mean)
    capacity = catalogue.reindex(columns=["capacity"])["capacity"].astype(float).fillna(np.inf)
    limits = Limits(np.inf if rules.budget is None else rules.budget, np.floor(capacity.to_numpy()))
    offers = Offers(
        mean=beliefs.mean * economics.lifetime_value - cost,
        sd=beliefs.sd * np.abs(economics.value_per_uplift),
        cost=cost,
        is_allowed=is_eligible & within_reach(cost, limits),
    )
    luck = _luck(customers["customer_id"], names[1:], rules)
    excluded_because = customers.reindex(columns=["excluded_because"])["excluded_because"]
    is_open = excluded_because.isna().to_numpy() & offers.is_allowed.any(axis=1)

    arm = np.zeros(len(customers), dtype=np.intp)
    is_explorer = np.zeros(len(customers), dtype=bool)
    rank = np.full(len(customers), np.nan)
    chances = np.eye(len(names))[arm]
    budget_price = 0.0
    if is_open.any():
        played = play(offers[is_open], limits, rules.exploration_rate, luck[is_open])
        arm[is_open], rank[is_open] = played.arm, played.rank
        is_explorer[is_open], budget_price = played.is_explorer, played.prices.budget
        chances[is_open] = arm_probabilities(
            offers[is_open], limits, rules.exploration_rate, played, rules.seed
        )

    is_wanted = is_eligible & (offers.mean + offers.sd * luck.normal > 0)
    has_room = limits.after(arm, cost).capacity >= 1
    reason = np.select(
        [~is_eligible.any(axis=1), is_explorer, arm > 0, ~is_wanted.any(axis=1)],
        ["not eligible", "exploration", "best value", "not worth the cost"],
        np.where((is_wanted & has_room).any(axis=1), "over budget", "over capacity"),
    )
    sampled = beliefs.mean + beliefs.sd * luck.normal * np.sign(economics.value_per_uplift)
    return pd.DataFrame(
        {
            "customer_id": customers["customer_id"],
            "treatment": np.array(names, dtype=object)[arm],
            "reason": excluded_because.astype(object).where(excluded_because.notna(), reason),
            "priority": pd.Series(rank, customers.index).where(arm > 0).rank(method="first"),
            "sampled_uplift": of_arm(sampled.clip(-1, 1), arm),
            "expected_uplift": of_arm(beliefs.mean, arm),
            "expected_cost": of_arm(cost, arm),
            "expected_net_value": of_arm(offers.mean, arm),
            "assignment_probability": chances[np.arange(len(arm)), arm],
            "arm_probabilities": [
                json.dumps(dict(zip(names, row, strict=True))) for row in chances.tolist()
            ],
            "budget_price": budget_price,
        }
    )


def _luck(customer_ids: pd.Series, treatments: list[str], rules: Rules) -> Luck:
    keys = noise.hash_ids(customer_ids)

    def uniform(*purpose: str) -> NDArray[np.float64]:
        return noise.uniform(keys, rules.seed, rules.reference_date, *purpose)

    draws = np.reshape([uniform("draw", name) for name in treatments], (len(treatments), len(keys)))
    return Luck(special.ndtri(draws.T), uniform("explore"), uniform("rank"))
