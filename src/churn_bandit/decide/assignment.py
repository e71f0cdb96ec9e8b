"""From a batch of customers and the round's plan to a row each, with its reason and chances."""

import json

import numpy as np
import pandas as pd

from churn_bandit.decide.allocation import of_arm
from churn_bandit.decide.plans import Plan
from churn_bandit.decide.round import Round
from churn_bandit.stats.arrays import Floats

_OF_THE_EXCLUDED = {"arm": 0, "draw": 0, "learning_cost": 0, "learning_cost_as_control": 0}
_RANKS = ["random_rank", "sampled_value", "surplus"]


def assign(batch: Round, plan: Plan | None, control: str = "control") -> pd.DataFrame:
    """The rows of `churn_draws`. A customer who is excluded gets control."""
    customers, offers, posteriors = batch.customers, batch.offers, batch.posteriors
    names = [control, *batch.catalogue["treatment"]]
    chances, decided = np.zeros(offers.mean.shape), pd.DataFrame()
    if plan and batch.is_open.any():
        chances[batch.is_open], decided = plan.decide(batch)
    if plan and batch.is_held_out_alone.any():  # The chances that they would have had.
        chances[batch.is_held_out_alone] = plan.chances(offers[batch.is_held_out_alone])
    decided = (
        decided.set_axis(customers.index[batch.is_open])
        .reindex(index=customers.index, columns=["reason", *_OF_THE_EXCLUDED, *_RANKS])
        .fillna(_OF_THE_EXCLUDED)
    )
    arm = decided["arm"].to_numpy(np.intp)

    programme_chance = chances.sum(axis=1)
    chances[~batch.is_open] = 0
    chances = np.column_stack([1 - chances.sum(axis=1), chances])
    # For each customer treated, one like them rests through the window as the comparison. The
    # holdout rests as often as both together, so that it stays like those who are open.
    rest_chance = np.minimum(chances[:, 1:].sum(axis=1) / chances[:, 0], 1)
    rests = batch.uniform("rest") < np.where(batch.is_open, rest_chance, 2 * programme_chance)
    expected_uplift = of_arm(posteriors.mean, arm)
    return customers.assign(
        **decided[[*_RANKS, "learning_cost", "learning_cost_as_control"]],
        treatment=np.array(names, dtype=object)[arm],
        reason=decided["reason"].astype(object).fillna(_ruled_out(batch)),
        sampled_uplift=(expected_uplift + decided["draw"]).clip(-1, 1),
        expected_uplift=expected_uplift,
        expected_cost=of_arm(offers.cost, arm),
        expected_net_value=of_arm(offers.mean, arm),
        assignment_probability=chances[np.arange(len(arm)), arm],
        control_probability=chances[:, 0],
        arm_probabilities=_as_json(names, chances),
        is_resting=(arm > 0) | rests,
        rests_as_control=rests,
        control_rest_probability=rest_chance,
        marginal_value_of_budget=plan.marginal_value_of_budget if plan else np.nan,
        retention_if_untreated=posteriors.retention_if_untreated[:, :1].sum(axis=1),
        programme_probability=programme_chance,
    )


def _ruled_out(batch: Round) -> pd.Series:
    has_room = batch.is_eligible & (batch.limits.capacity >= 1)
    unreached = np.select(
        [has_room.any(axis=1), batch.is_eligible.any(axis=1)],
        ["over budget", "over capacity"],
        "not eligible",
    )
    return batch.excluded_because.where(batch.excluded_because.notna(), unreached)


def _as_json(names: list[str], chances: Floats) -> list[str]:
    template = ", ".join(f"{json.dumps(name).replace('%', '%%')}: %r" for name in names)
    return [f"{{{template % tuple(row)}}}" for row in chances.tolist()]
