"""Plays twelve monthly rounds of one policy. All share the budget and the cooldown."""

import numpy as np
import pandas as pd

from benchmarks.loop.world import COSTS, FEATURES, WINDOW, World, date_of
from churn_bandit.decide.allocation import allocate, of_arm
from churn_bandit.decide.assignment import Round, assign
from churn_bandit.decide.offers import Posteriors, limits_of
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift.model import UpliftFit, fit_uplift
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

ROUNDS = 12
HOLDOUT_RATE = 0.05
OURS, GREEDY, RISK = "churn_bandit", "no exploration", "churn-risk targeting"
POLICIES = [OURS, GREEDY, RISK, "best single treatment", "random", "oracle"]


def fit(past: pd.DataFrame, seed: int) -> UpliftFit:
    decisions = Decisions.from_frame(past, FEATURES, list(COSTS))
    return fit_uplift(WeightedDecisions.of(decisions, estimate_propensities(decisions, seed)), seed)


def posteriors_of(model: UpliftFit, world: World, month: int) -> Posteriors:
    posteriors = model.predict(world.features(month)).join(world.ids.rename("customer_id"))
    return Posteriors.of(
        posteriors, world.ids.rename("customer_id"), world.catalogue(month)["treatment"]
    )


def play(policy: str, world: World, first_model: UpliftFit, seed: int) -> list[float]:
    """True profit by round."""
    rng, model = np.random.default_rng(seed), first_model
    is_holdout = rng.random(len(world.ids)) < HOLDOUT_RATE * (policy in (OURS, GREEDY))
    free_from = np.zeros(len(world.ids))
    past, issued, given, profits = [world.history()], {}, {}, []
    for month in range(ROUNDS):
        catalogue, is_open = world.catalogue(month), (free_from <= month) & ~is_holdout
        cost = np.tile(catalogue["cost"], (len(world.ids), 1))
        true_value = world.uplift(month)[:, : len(catalogue)] * world.value[:, None] - cost
        if policy == OURS:
            if (closed := month - WINDOW) in issued:
                rows = issued[closed].join(world.features(closed))
                past.append(rows.assign(retained=world.outcomes(closed, given))[rows["is_resting"]])
                model = fit(pd.concat(past), seed)
            issued[month] = _issue(model, world, month, is_open, seed)
            arm = pd.Index(["control", *COSTS]).get_indexer(issued[month]["treatment"])
            free_from[issued[month]["is_resting"]] = month + WINDOW
        else:
            value = _rival_values(policy, model, world, month, true_value, cost, rng)
            limits = limits_of(catalogue, world.budget)
            arm = allocate(np.where(is_open[:, None], value, -np.inf), cost, limits).arm
            free_from[arm > 0] = month + WINDOW
        given[month] = arm
        profits.append(float(of_arm(true_value, arm).sum()))
    return profits


def _issue(
    model: UpliftFit, world: World, month: int, is_open: np.ndarray, seed: int
) -> pd.DataFrame:
    customers = pd.DataFrame({"customer_id": world.ids, "lifetime_value": world.value})
    customers["excluded_because"] = pd.Series("cooldown", customers.index).where(~is_open)
    posteriors, this_round = (
        posteriors_of(model, world, month),
        Round(str(date_of(month)), seed, world.budget),
    )
    rows = assign(
        customers,
        world.catalogue(month),
        posteriors,
        np.ones_like(posteriors.mean, bool),
        this_round,
    )
    return rows.assign(
        reference_date=date_of(month), control_sampling_rate=rows["control_rest_probability"]
    )


def _rival_values(
    policy: str,
    model: UpliftFit,
    world: World,
    month: int,
    true_value: np.ndarray,
    cost: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    if policy == "oracle":
        return true_value
    if policy == GREEDY:
        # Its probabilities are all 0 or 1, so its rounds add nothing that the model could use.
        return posteriors_of(model, world, month).mean * world.value[:, None] - cost
    # The simple rivals are told the true risk, and which treatment is best on average.
    is_best = np.arange(cost.shape[1]) == (true_value.mean(axis=0) / cost[0]).argmax()
    order = rng.random((len(cost), 1))
    if policy == "random":
        return order * cost * np.eye(cost.shape[1])[rng.integers(cost.shape[1], size=len(cost))]
    return is_best * (1 - world.retention(month)[:, None] if policy == RISK else order)
