"""How much a round explores: as far as is useful, and as its allowance of profit pays for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from churn_bandit.decide.allocation import Limits, of_arm, relax
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.policy import (
    LEAST_CONTROL_CHANCE,
    Draws,
    Lot,
    Policy,
    control_chance,
    control_worth,
    could_pay,
    staying_variance,
)
from churn_bandit.decide.reserve import Reserve
from churn_bandit.stats.arrays import Floats

_LEAST_SAMPLE, _MOST_SAMPLE = 2000, 6000
# A trial is sized for this standard error of its average effect, in log-odds.
_TRIAL_ERROR = 0.125
# The most that trials take of the budget, of a capacity, and of those for whom they could pay.
_MOST_ON_TRIAL = 0.4
# Thousands draw at once, so a small spread explores widely. More mostly rests good customers.
_SPREAD_POWER = 0.8
_USUAL_ROUNDS = 5  # in one cooldown
# Some spread always remains, so that equal customers have equal chances.
_LEAST_SPREAD = 0.03
# The rest is a margin for the error of the sample.
_PLANNED_SHARE = 0.9
_BISECTIONS = 8
# Of the allowance, the share for controls beyond the least. They sharpen results and show a break.
_CONTROLS_SHARE = 0.2


@dataclass(frozen=True)
class Programme:
    """What a round knows beyond its offers. Counts are of treated customers, by treatment."""

    exploration_rate: float = 0.05
    learning_share: float = 0.1
    rounds_per_cooldown: float = 1
    is_first_round: bool = True
    learnt_from: Floats | float = np.inf
    awaiting_results: Floats | float = 0


def plan_round(
    offers: Offers,
    everyone: Offers,
    limits: Limits,
    programme: Programme,
    stands_for: tuple[Floats | float, Floats | float] = (1, 1),
) -> Policy:
    """For the open customers in `offers`. `everyone` adds those whom later rounds can reach.

    Where they are samples, `stands_for` has the customers behind each of their rows.
    """
    counts = np.broadcast_to(stands_for[0], len(offers))
    reachable = _sample(everyone, np.broadcast_to(stands_for[1], len(everyone)))
    reserve = Reserve.of(*reachable, limits, programme.rounds_per_cooldown)
    sample, per_row = _sample(offers, counts)
    if programme.is_first_round:
        reserve = reserve.for_a_first_round(sample, per_row, limits)
    best = relax(reserve.worthwhile(sample, sample.mean), sample.cost, limits, per_row)
    treated = best.shares.sum(axis=1)
    best_profit, treated_share = per_row * (best.shares * sample.mean).sum(), float(treated.mean())

    lacking = np.full(limits.capacity.shape, _trial_size(offers)) - programme.learnt_from
    trial_rate = _trial_rates(offers, counts, limits, lacking - programme.awaiting_results)
    # The groups must leave room for each other, and for the controls that explorers do not supply.
    room = 1 - (trial_rate * could_pay(offers)).sum(axis=1).max()
    most_explorers = min(room, (room - LEAST_CONTROL_CHANCE) / max(treated_share, 1e-9))
    explorers = min(programme.exploration_rate, most_explorers)
    spread = _spread(programme)
    wished = Policy(reserve, best.prices, treated_share, lacking > 0, trial_rate, explorers, spread)
    if programme.learning_share == 1:
        return replace(wished, spread=1)

    # The wider the draws, the more controls they leave by themselves.
    for_controls = _CONTROLS_SHARE * programme.learning_share * (1 - programme.learning_share)
    wished = _with_more_controls(wished, sample, per_row * treated, for_controls * best_profit)
    budget = limits.budget if np.isfinite(limits.budget) else 0
    allowance = programme.learning_share * max(best_profit, budget)
    return _affordable(wished, sample, per_row, limits, best_profit - _PLANNED_SHARE * allowance)


def _spread(programme: Programme) -> float:
    # A customer draws in every round until one is lucky, so frequent rounds need narrower draws.
    pace = max(programme.rounds_per_cooldown / _USUAL_ROUNDS, 1)
    return float(max(programme.learning_share**_SPREAD_POWER / pace, _LEAST_SPREAD))


def _trial_size(offers: Offers) -> float:
    return 2 / float(staying_variance(offers.retention).mean()) / _TRIAL_ERROR**2


def _trial_rates(offers: Offers, counts: Floats, limits: Limits, wanted: Floats) -> Floats:
    """By treatment, the chance that gives it `wanted` customers, as far as there is room."""
    is_candidate = could_pay(offers)
    candidates = counts @ is_candidate
    size = wanted.clip(0, _MOST_ON_TRIAL * np.minimum(limits.capacity, candidates))
    rates = size / candidates.clip(min=1)
    chances = rates * is_candidate
    of_budget = (counts @ (chances * offers.cost)).sum() / max(limits.budget, 1e-9)
    return np.asarray(
        rates * _MOST_ON_TRIAL / max(chances.sum(axis=1).max(), of_budget, _MOST_ON_TRIAL)
    )


def _with_more_controls(policy: Policy, offers: Offers, treated: Floats, cost: float) -> Policy:
    """As many, beyond the least, as give up this much of the treated customers' net value."""
    chosen, counts = offers[treated > 0], treated[treated > 0]
    favourite = policy.favourite(chosen)
    net_value, worth = counts * of_arm(chosen.mean, favourite), control_worth(chosen, favourite)

    def excess(scale: float) -> float:
        return float((control_chance(scale * worth) - LEAST_CONTROL_CHANCE) @ net_value - cost)

    most = 1 / worth.min(where=worth > 0, initial=np.inf)  # Everyone then has the highest chance.
    scale = optimize.brentq(excess, 0, most) if excess(0) < 0 < excess(most) else most * (cost > 0)
    return replace(policy, control_scale=scale)


def _affordable(
    wished: Policy, offers: Offers, stands_for: float, limits: Limits, least_profit: float
) -> Policy:
    """Cuts the spread, then further controls, explorers and trials. The least controls stay."""
    draws = Draws.fresh(offers, np.random.default_rng(0))

    def keeping(extent: float) -> Policy:
        """From 0, for none of the four, to 4, for all."""
        trials, explorers, controls, spread = (extent - np.arange(4)).clip(0, 1)
        return replace(
            wished,
            trial_rate=trials * wished.trial_rate,
            exploration_rate=explorers * wished.exploration_rate,
            control_scale=controls * wished.control_scale,
            spread=max(spread * wished.spread, _LEAST_SPREAD),
        )

    def is_affordable(extent: float) -> bool:
        shares = Lot(keeping(extent), offers, draws).expected_shares(limits, stands_for)
        return bool(stands_for * (shares * offers.mean).sum() >= least_profit)

    if is_affordable(4):
        return wished
    extent = 0.0
    for halving in range(1, _BISECTIONS + 1):
        if is_affordable(more := extent + 4 / 2**halving):
            extent = more
    return keeping(extent)


def _sample(offers: Offers, counts: Floats) -> tuple[Offers, float]:
    """Evenly from the least to the most promising customer, and how many each row stands for."""
    size = int(np.clip(len(offers), _LEAST_SAMPLE, _MOST_SAMPLE))
    order = np.argsort(offers.allowed_mean.max(axis=1), kind="stable")
    ends = counts[order].cumsum()
    places = np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size, "right")
    return offers[order[places]], ends[-1] / size
