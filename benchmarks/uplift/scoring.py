"""Grades an estimate against a campaign's truth."""

import numpy as np

from benchmarks.uplift.campaigns import Campaign
from benchmarks.uplift.methods import Estimate
from churn_bandit.decide.allocation import Limits, allocate, of_arm

COSTS = np.array([2.0, 4.0, 6.0])
MEAN_VALUE = 200
MISS_PENALTY = 2 / 0.1  # In the score of a 90% interval (Gneiting and Raftery, 2007).
BUDGET_SHARE = 0.3  # Of what it would cost to treat everyone at the mean cost.


def profit(uplift: np.ndarray, campaign: Campaign) -> float:
    rows, treatments = uplift.shape
    value = MEAN_VALUE * np.random.default_rng(0).lognormal(-0.125, 0.5, (rows, 1))
    cost = np.broadcast_to(COSTS[:treatments], uplift.shape)
    limits = Limits(BUDGET_SHARE * rows * cost.mean(), np.full(treatments, np.inf))
    arm = allocate(uplift * value - cost, cost, limits).arm
    return float(of_arm(campaign.uplift * value - cost, arm).sum())


def is_ordinary(campaign: Campaign) -> bool:
    """Ordinary signal: an effect, 10,000 rows, 10% churn, and 10% of the rows in every arm."""
    past = campaign.past
    smallest_arm = past["treatment"].value_counts(normalize=True).min()
    is_large = len(past) >= 10_000 and min(1 - past["retained"].mean(), smallest_arm) >= 0.1
    return bool(campaign.uplift.any() and is_large)


def score(estimate: Estimate, campaign: Campaign) -> dict[str, float]:
    truth = campaign.uplift
    scores = {
        "root_pehe": float(np.sqrt(np.mean((estimate.mean - truth) ** 2))),
        "has_effect": float(truth.any()),
        "is_ordinary": float(is_ordinary(campaign)),
    }
    if truth.any():
        scores["profit_share"] = profit(estimate.mean, campaign) / profit(truth, campaign)
    if estimate.lower is not None:
        miss = np.abs(truth - truth.clip(estimate.lower, estimate.upper))
        scores["coverage"] = float(np.mean(miss == 0))
        scores["width"] = float(np.mean(estimate.upper - estimate.lower))
        scores["interval_score"] = scores["width"] + MISS_PENALTY * float(miss.mean())
        scores["root_variance"] = float(np.sqrt(np.mean(estimate.sd**2)))
    return scores
