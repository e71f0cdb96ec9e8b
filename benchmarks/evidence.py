"""How often the 90% intervals of average effects and policy values cover the truth."""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_markdown
from churn_bandit.decide.offers import Posteriors
from churn_bandit.decide.round import Round
from churn_bandit.evidence.effects import average_effect
from churn_bandit.evidence.held_out import hold_out
from churn_bandit.evidence.policy_values import OURS, Replay, policy_values
from churn_bandit.stats.intervals import Clusters
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift.model import fit_uplift
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

COSTS = np.array([2.0, 5.0])


def simulate(seed: int, rows: int, size: float) -> tuple[pd.DataFrame, np.ndarray]:
    """A targeted campaign in which each customer comes up twice, and its true uplifts."""
    rng, person = np.random.default_rng(seed), np.arange(rows) // 2
    x = 0.8 * rng.normal(size=(4, rows))[:, person] + 0.6 * rng.normal(size=(4, rows))
    stay = 0.25 + 0.4 * expit(1.5 * x[0]) + rng.choice([-0.12, 0.12], rows)[person]
    uplift = size * np.column_stack([0.1 * np.tanh(x[1]) + 0.03, 0.18 * (x[2] > 0.3) - 0.02])
    chance = softmax(np.column_stack([0 * x[0], -0.7 * x[0], 0.5 * x[3] - 0.5 * x[0]]), axis=1)
    arm = (rng.random((rows, 1)) > chance.cumsum(axis=1)[:, :-1]).sum(axis=1)
    past = pd.DataFrame(x.T, columns=list("wxyz")).assign(
        customer_id=person,
        treatment=np.array(["control", "a", "b"])[arm],
        retained=rng.random(rows) < stay + np.c_[0 * stay, uplift][np.arange(rows), arm],
        lifetime_value=150 * rng.lognormal(0, 0.4, rows)[person],
    )
    return past, uplift


def grade(seed: int, rows: int, size: float) -> pd.DataFrame:
    """One row per interval: `what` it is for, its `lower` and `upper` end, and the `truth`."""
    past, uplift = simulate(seed, rows, size)
    past["decision_id"] = past.index
    decisions, catalogue = Decisions.from_frame(past, list("wxyz")), pd.DataFrame({"cost": COSTS})
    weighted = WeightedDecisions.of(decisions, estimate_propensities(decisions, seed))
    held_out = hold_out(fit_uplift(weighted, seed), weighted).join(past[["decision_id"]])
    graded = []
    for column, (_, own) in enumerate(held_out.groupby("treatment")):
        effect = average_effect(own, Clusters(decisions.customer)).iloc[0]
        truth = uplift[own["is_measured"], column].mean()
        graded.append(("average effect", effect["effect_lower"], effect["effect_upper"], truth))

    names, is_allowed = pd.Series(decisions.treatments), np.ones_like(uplift, dtype=bool)
    posteriors = Posteriors.of(held_out, past["decision_id"], names)
    today = Round(past, catalogue.assign(treatment=names), posteriors, is_allowed)
    replay = Replay(held_out, past, today.economics, is_allowed, today, seed)
    profit = uplift * past[["lifetime_value"]].to_numpy() - COSTS
    truth = {name: (plan * profit).sum() for name, plan in replay.graded_weights(rows).items()}
    for row in policy_values(replay, rows).query("budget_multiple == 1").itertuples():
        if row.policy != "nothing":
            bounds = row.net_profit_lower, row.net_profit_upper
            graded.append((f"profit: {row.policy}", *bounds, truth[row.policy]))
        if row.policy == "churn risk":
            bounds = row.our_gain_lower, row.our_gain_upper
            graded.append(("our gain over churn risk", *bounds, truth[OURS] - truth[row.policy]))
    return pd.DataFrame(graded, columns=["what", "lower", "upper", "truth"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=50)
    count = parser.parse_args().simulations
    threadpool_limits(1)
    graded = pd.concat(
        grade(seed + size * count, 6000, size).assign(campaign=name)
        for size, name in enumerate(["no effect", "with an effect"])
        for seed in range(count)
    )
    graded["covers"] = 1.0 * graded["truth"].between(graded["lower"], graded["upper"])
    print_markdown("Coverage", graded.pivot_table("covers", "what", "campaign", margins=True))


if __name__ == "__main__":
    main()
