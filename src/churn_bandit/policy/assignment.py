"""From posteriors, values and a catalogue to one decision per customer."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from churn_bandit import noise
from churn_bandit.errors import ChurnError
from churn_bandit.policy.allocation import Limits, allocate, of_arm, within_reach
from churn_bandit.policy.economics import Economics
from churn_bandit.policy.pilot import pilot_probabilities, play_pilot
from churn_bandit.policy.probabilities import arm_probabilities
from churn_bandit.policy.thompson import Luck, Offers, play


@dataclass(frozen=True)
class Rules:
    reference_date: str
    seed: int
    budget: float | None = None
    exploration_rate: float = 0.05
    control: str = "control"
    is_pilot: bool = False
    issue_number: int = 1


@dataclass(frozen=True)
class Beliefs:
    """Customers by treatments, in the order of the two tables given to `assign`."""

    mean: NDArray[np.float64]
    sd: NDArray[np.float64]
    retention_if_untreated: NDArray[np.float64]

    @classmethod
    def of(cls, posteriors: pd.DataFrame, customer_ids: pd.Series, treatments: pd.Series) -> Self:
        """From a table like `churn_uplift_posteriors`."""
        row = pd.Index(customer_ids).get_indexer(posteriors["customer_id"])
        column = pd.Index(treatments).get_indexer(posteriors["treatment"])
        is_wanted = (row >= 0) & (column >= 0)
        values = posteriors[["uplift_mean", "uplift_sd", "retention_if_untreated"]].to_numpy()
        wide = np.full((len(customer_ids), len(treatments), 3), np.nan)
        wide[row[is_wanted], column[is_wanted]] = values[is_wanted]
        if np.isnan(wide).any():
            raise ChurnError("The posteriors are for other customers or treatments: rebuild them.")
        return cls(*wide.transpose(2, 0, 1))


def eligibility_matrix(
    listed: pd.DataFrame, customer_ids: pd.Series, treatments: pd.Series
) -> NDArray[np.bool_]:
    """A treatment that is listed goes only to its listed customers."""
    is_eligible = np.ones((len(customer_ids), len(treatments)), dtype=bool)
    for column, treatment in enumerate(treatments):
        own = listed.loc[listed["treatment"] == treatment, "customer_id"]
        if len(own):
            is_eligible[:, column] = customer_ids.isin(own)
    return is_eligible


@dataclass(frozen=True)
class _Decided:
    arm: NDArray[np.intp]
    chances: NDArray[np.float64]
    rank: NDArray[np.float64]
    is_random: NDArray[np.bool_]
    marginal_value: float


def limits_of(catalogue: pd.DataFrame, budget: float | None) -> Limits:
    capacity = catalogue.reindex(columns=["capacity"])["capacity"].astype(float).fillna(np.inf)
    return Limits(np.inf if budget is None else budget, np.floor(capacity.to_numpy()))


def assign(
    customers: pd.DataFrame,
    catalogue: pd.DataFrame,
    beliefs: Beliefs,
    is_eligible: NDArray[np.bool_],
    rules: Rules,
) -> pd.DataFrame:
    """Decide every row of `customers`. One with an `excluded_because` gets control."""
    names = [rules.control, *catalogue["treatment"]]
    economics, limits = Economics.of(customers, catalogue), limits_of(catalogue, rules.budget)
    cost = economics.cost(beliefs.retention_if_untreated + beliefs.mean)
    offers = Offers(
        mean=beliefs.mean * economics.lifetime_value - cost,
        sd=beliefs.sd * np.abs(economics.value_per_uplift),
        cost=cost,
        is_allowed=is_eligible & within_reach(cost, limits),
    )
    keys = noise.hash_ids(customers["customer_id"])
    # Whom a withdrawn round reached depends on its draws, so its replacement needs new ones.
    round_key = rules.reference_date + "'" * (rules.issue_number - 1)

    def uniform(*purpose: str) -> NDArray[np.float64]:
        return noise.uniform(keys, rules.seed, round_key, *purpose)

    draws = np.reshape([uniform("draw", name) for name in names[1:]], cost.T.shape)
    luck = Luck(special.ndtri(draws.T), uniform("explore"), uniform("rank"))
    excluded_because = customers.reindex(columns=["excluded_because"])["excluded_because"]
    is_open = excluded_because.isna().to_numpy() & offers.is_allowed.any(axis=1)
    decided = _decide(offers, limits, luck, is_open, rules)
    arm, chances = decided.arm, decided.chances

    is_wanted = is_eligible & ((offers.mean + offers.sd * luck.normal > 0) | rules.is_pilot)
    has_room = limits.after(arm, cost).capacity >= 1
    reason = np.select(
        [~is_eligible.any(axis=1), decided.is_random, arm > 0, ~is_wanted.any(axis=1)],
        [
            "not eligible",
            "pilot" if rules.is_pilot else "exploration",
            "best value",
            "not worth the cost",
        ],
        np.where((is_wanted & has_room).any(axis=1), "over budget", "over capacity"),
    )
    sampled = beliefs.mean + beliefs.sd * luck.normal * np.sign(economics.value_per_uplift)
    # For each customer treated, one like them rests through the window as the comparison.
    rest_chance = np.minimum(chances[:, 1:].sum(axis=1) / chances[:, 0].clip(min=1e-12), 1)
    return pd.DataFrame(
        {
            "customer_id": customers["customer_id"],
            "treatment": np.array(names, dtype=object)[arm],
            "reason": excluded_because.astype(object).where(excluded_because.notna(), reason),
            "priority": pd.Series(decided.rank, customers.index)
            .where(arm > 0)
            .rank(method="first"),
            "sampled_uplift": of_arm(sampled.clip(-1, 1), arm),
            "expected_uplift": of_arm(beliefs.mean, arm),
            "expected_cost": of_arm(cost, arm),
            "expected_net_value": of_arm(offers.mean, arm),
            "assignment_probability": chances[np.arange(len(arm)), arm],
            "arm_probabilities": _as_json(names, chances),
            "is_resting": (arm > 0) | (uniform("rest") < rest_chance),
            "control_rest_probability": rest_chance,
            "marginal_value_of_budget": decided.marginal_value,
        }
    )


def _decide(
    offers: Offers, limits: Limits, luck: Luck, is_open: NDArray[np.bool_], rules: Rules
) -> _Decided:
    arm = np.zeros(len(offers), dtype=np.intp)
    chances = np.eye(offers.mean.shape[1] + 1)[arm]
    rank, is_random, marginal_value = luck.rank.copy(), is_open.copy(), np.nan
    offers, luck = offers[is_open], luck[is_open]
    if is_open.any() and rules.is_pilot:
        arm[is_open] = play_pilot(offers, limits, luck)
        chances[is_open] = pilot_probabilities(offers, limits, arm[is_open], rules.seed)
    elif is_open.any():
        played = play(offers, limits, rules.exploration_rate, luck)
        arm[is_open], rank[is_open], is_random[is_open] = (
            played.arm,
            played.rank,
            played.is_explorer,
        )
        chances[is_open] = arm_probabilities(
            offers, limits, rules.exploration_rate, played, rules.seed
        )
        # On posterior means: the price under sampled values includes the draws' optimism.
        expected = np.where(offers.is_allowed, offers.mean, -np.inf)
        marginal_value = allocate(expected, offers.cost, limits).prices.budget
    return _Decided(arm, chances, rank, is_random, marginal_value)


def _as_json(names: list[str], chances: NDArray[np.float64]) -> list[str]:
    template = ", ".join(f"{json.dumps(name).replace('%', '%%')}: %r" for name in names)
    return [f"{{{template % tuple(row)}}}" for row in chances.tolist()]
