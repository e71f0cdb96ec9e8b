"""How much a round explores: as far as is useful, and as its allowance of profit pays for."""

from dataclasses import dataclass, replace

import numpy as np

from churn_bandit.decide.allocation import Limits, of_arm, relax
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import LEAST_CONTROL_CHANCE, Draws, Policy, could_pay
from churn_bandit.decide.reserve import Reserve
from churn_bandit.stats.arrays import Floats

_LEAST_SAMPLE, _MOST_SAMPLE = 2000, 6000
# A trial is sized for this standard error of its average effect, in log-odds.
_TRIAL_ERROR = 0.125
_LEAST_VARIANCE = 0.05
# Of the customers for whom they could pay, and of a capacity: the most that trials take at once.
_MOST_ON_TRIAL = 0.4
# Thousands draw at once, so a small spread explores widely. More mostly rests good customers.
_SPREAD_POWER = 0.8
# Some spread always remains, so that equal customers have equal chances.
_LEAST_SPREAD = 0.03
# The rest is a margin for the error of the sample.
_PLANNED_SHARE = 0.9
_BISECTIONS = 5


@dataclass(frozen=True)
class Programme:
    """What a round knows beyond its offers. Counts are of treated customers, by treatment."""

    exploration_rate: float = 0.05
    learning_share: float = 0.1
    rounds_per_cooldown: float = 1
    is_first_round: bool = True
    learnt_from: Floats | float = np.inf
    awaiting_results: Floats | float = 0


def plan_round(offers: Offers, everyone: Offers, limits: Limits, programme: Programme) -> Policy:
    """For the open customers in `offers`. `everyone` adds those whom later rounds can reach."""
    reserve = Reserve.of(*_sample(everyone, limits), programme.rounds_per_cooldown)
    customers, (offers, limits) = len(offers), _sample(offers, limits)
    if programme.is_first_round:
        reserve = reserve.for_a_first_round(offers, limits)
    best = relax(reserve.worthwhile(offers, offers.mean), offers.cost, limits)
    best_profit, treated_share = of_arm(offers.mean, best.arm).sum(), float(np.mean(best.arm > 0))

    variance = max(float(np.mean(offers.retention * (1 - offers.retention))), _LEAST_VARIANCE)
    lacking = np.broadcast_to(
        2 / variance / _TRIAL_ERROR**2 - programme.learnt_from, limits.capacity.shape
    )
    wanted = (lacking - programme.awaiting_results).clip(min=0) * len(offers) / customers
    trial_rate = np.minimum(wanted, _MOST_ON_TRIAL * limits.capacity) / could_pay(offers).sum(
        axis=0
    ).clip(min=1)
    trial_rate *= _MOST_ON_TRIAL / max(trial_rate.sum(), _MOST_ON_TRIAL)
    # The groups must leave room for each other, and for the controls that explorers do not supply.
    room = 1 - trial_rate.sum()
    most_explorers = min(room, (room - LEAST_CONTROL_CHANCE) / max(treated_share, 1e-9))
    spread = max(programme.learning_share**_SPREAD_POWER, _LEAST_SPREAD)
    explorers = min(programme.exploration_rate, most_explorers)
    wished = Policy(reserve, best.prices, treated_share, lacking > 0, trial_rate, explorers, spread)

    budget = limits.budget if np.isfinite(limits.budget) else 0
    allowance = programme.learning_share * max(best_profit, budget)
    if programme.learning_share == 1:
        return wished
    return _affordable(wished, offers, limits, best_profit - _PLANNED_SHARE * allowance)


def _affordable(wished: Policy, offers: Offers, limits: Limits, least_profit: float) -> Policy:
    """Cuts the spread first, then the explorers, then the trials. The controls always stay."""
    draws, policy = Draws.fresh(offers, np.random.default_rng(0)), wished
    for name, least in (("spread", _LEAST_SPREAD), ("exploration_rate", 0.0), ("trial_rate", 0.0)):
        if expected_profit(policy, offers, draws, limits) >= least_profit:
            break
        most = getattr(policy, name)
        policy = replace(policy, **{name: 0 * most + least})
        if expected_profit(policy, offers, draws, limits) >= least_profit:
            for halving in range(1, _BISECTIONS + 1):
                more = replace(
                    policy, **{name: getattr(policy, name) + (most - least) / 2**halving}
                )
                if expected_profit(more, offers, draws, limits) >= least_profit:
                    policy = more
            break
    return policy


def expected_profit(policy: Policy, offers: Offers, draws: Draws, limits: Limits) -> float:
    """Averaged over who falls in which group."""
    set_aside, sampled = policy.set_aside_chances(offers)
    left = Limits(
        max(limits.budget - (set_aside * offers.cost).sum(), 0),
        (limits.capacity - set_aside.sum(axis=0)).clip(min=0),
    )
    value = policy.value(offers, draws)
    arm = relax(value, offers.cost, left.scaled(1 / max(sampled.mean(), 1e-9))).arm
    return float((set_aside * offers.mean).sum() + of_arm(sampled * offers.mean, arm).sum())


def _sample(offers: Offers, limits: Limits) -> tuple[Offers, Limits]:
    """Evenly from the least to the most promising customer, with limits to match."""
    size = int(np.clip(len(offers), _LEAST_SAMPLE, _MOST_SAMPLE))
    order = np.argsort(offers.allowed_mean.max(axis=1), kind="stable")
    places = ((np.arange(size) + 0.5) * len(offers) / size).astype(int)
    return offers[order[places]], limits.scaled(size / len(offers))
