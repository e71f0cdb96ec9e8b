"""The one policy: Thompson sampling under limits, with a few customers set aside to learn from.

A `Lot` is priced from only a sample of a round. Given prices, it decides each customer alone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.decide.allocation import Limits, Prices, as_shares, of_arm, relax, settle
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.reserve import Reserve
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask
from churn_bandit.stats.intervals import Z90

LEAST_CONTROL_CHANCE, _MOST_CONTROL_CHANCE = 0.05, 0.5
_LEAST_VARIANCE = 0.05
# Each customer falls in one group by lot. The trial of the treatment in column k is TRIAL + k.
SAMPLED, EXPLORER, CONTROL, TRIAL = -1, 0, 1, 2


@dataclass(frozen=True)
class Draws:
    """Everything random about a round."""

    normal: Floats  # customer, treatment
    group: Floats
    rank: Floats

    @classmethod
    def fresh(cls, offers: Offers, rng: np.random.Generator) -> Self:
        return cls(rng.standard_normal(offers.mean.shape), *rng.random((2, len(offers))))

    @classmethod
    def keyed(cls, customers: Keys, treatments: pd.Series, *key: object) -> Self:
        """The same for a customer whoever else is in the round."""
        uniform = [noise.uniform(customers, *key, "draw", name) for name in treatments]
        normal = special.ndtri(np.reshape(uniform, (len(treatments), len(customers))).T)
        return cls(normal, *(noise.uniform(customers, *key, use) for use in ("explore", "rank")))

    def __getitem__(self, rows: Mask) -> Draws:
        return Draws(self.normal[rows], self.group[rows], self.rank[rows])


@dataclass(frozen=True)
class Policy:
    """Fixed before anything is drawn. Explorers swap their rank for a random one."""

    reserve: Reserve
    best_prices: Prices  # of the plan that is best on posterior means
    treated_share: float  # in that plan
    is_new: Mask  # by treatment
    trial_rate: Floats  # by treatment: the chance of each customer for whom it could pay
    exploration_rate: float
    spread: float
    control_scale: float = 0

    def draw_sd(self, offers: Offers) -> Floats:
        """Short of the full spread, mostly what more data would remove. New offers have trials."""
        learnable = np.where(self.is_new, 0, offers.learnable_sd) ** 2
        return self.spread * np.sqrt(learnable + self.spread**2 * (offers.sd**2 - learnable))

    def favourite(self, offers: Offers) -> Integers:
        """The arm that an explorer gets if they make the cut."""
        surplus = self.best_prices.surplus(offers.allowed_mean, offers.cost)
        return (surplus.argmax(axis=1) + 1) * offers.is_allowed.any(axis=1)

    def group_chances(self, offers: Offers) -> Floats:
        """Customers by groups, all but SAMPLED."""
        explorers, trials = self.exploration_rate, self.trial_rate * could_pay(offers)
        left_out, room = explorers * (1 - self.treated_share), 1 - explorers - trials.sum(axis=1)
        wanted = control_chance(self.control_scale * control_worth(offers, self.favourite(offers)))
        control = np.minimum(wanted - left_out, room).clip(min=0)
        return np.column_stack([np.full(len(offers), explorers), control, trials])

    def set_aside_chances(self, offers: Offers) -> tuple[Floats, Floats]:
        """The chance of each treatment as an explorer or in a trial, and that of being SAMPLED."""
        groups = self.group_chances(offers)
        favourite = as_shares(self.favourite(offers), offers.mean.shape[1])
        explored = self.exploration_rate * self.treated_share * favourite
        return explored + groups[:, TRIAL:], 1 - groups.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Lot:
    """A policy with its draws for some customers."""

    policy: Policy
    offers: Offers
    draws: Draws

    @cached_property
    def sampled(self) -> Floats:
        return self.offers.mean + self.policy.draw_sd(self.offers) * self.draws.normal

    @cached_property
    def value(self) -> Floats:
        return self.policy.reserve.worthwhile(self.offers, self.sampled)

    @cached_property
    def group(self) -> Integers:
        is_in = self.draws.group[:, None] < self.policy.group_chances(self.offers).cumsum(axis=1)
        return np.where(is_in.any(axis=1), is_in.argmax(axis=1), SAMPLED)

    @cached_property
    def is_sampled(self) -> Mask:
        return np.asarray(self.group == SAMPLED)

    @cached_property
    def set_aside(self) -> Integers:
        """The arms of those who are not SAMPLED; 0 for those who are."""
        makes_the_cut = self.draws.rank < self.policy.treated_share
        explored, group = self.policy.favourite(self.offers) * makes_the_cut, self.group
        return np.select([group == EXPLORER, group >= TRIAL], [explored, group - TRIAL + 1], 0)

    def price(self, limits: Limits) -> Prices:
        rest, cost = self.is_sampled, self.offers.cost
        return relax(
            self.value[rest], cost[rest], limits.after(self._admitted(limits), cost)
        ).prices

    def decide(self, prices: Prices) -> Integers:
        """Each customer's arm: 0 for control, else the treatment's column plus one."""
        best = prices.choose(self.value, self.offers.cost)
        return np.where(self.is_sampled, best, self.set_aside)

    def decide_within(self, limits: Limits, prices: Prices) -> Integers:
        """`decide` for a whole round, give or take a few at the margin, so that limits hold."""
        arm, rest, cost = self._admitted(limits), self.is_sampled, self.offers.cost
        wanted, left = self.decide(prices)[rest], limits.after(arm, cost)
        arm[rest] = settle(wanted, self.value[rest], cost[rest], left, prices)
        return arm

    def expected_shares(self, limits: Limits, stands_for: Floats | float) -> Floats:
        """Of the customers behind each row, the share given each treatment, over all groups.

        A row may stand for more customers than a limit allows, so none is taken whole.
        """
        size, cost = np.reshape(stands_for, (-1, 1)), self.offers.cost
        set_aside, sampled = self.policy.set_aside_chances(self.offers)
        set_aside *= limits.thin(size * set_aside, cost)
        left = limits.less((size * set_aside * cost).sum(), (size * set_aside).sum(axis=0))
        sampled = sampled.clip(min=0)
        return set_aside + sampled * relax(self.value, cost, left, (size * sampled)[:, 0]).shares

    @property
    def random_rank(self) -> Floats:
        """In (0, 1) among those who are set aside and treated."""
        cut = np.where(self.group == EXPLORER, self.policy.treated_share or 1, 1)
        return np.asarray(self.draws.rank / cut)

    def _admitted(self, limits: Limits) -> Integers:
        arm = self.set_aside.copy()
        picked = np.flatnonzero(arm)
        queue = picked[np.argsort(self.draws.rank[picked])]
        arm[queue] = limits.admit(arm[queue], self.offers.cost[queue])
        return arm


def control_worth(offers: Offers, arm: Integers) -> Floats:
    """Highest where a control costs least for the noise that it removes (Neyman, 1934)."""
    outcome_sd = offers.lifetime_value[:, 0] * np.sqrt(
        staying_variance(of_arm(offers.retention, arm))
    )
    net_value = of_arm(offers.mean, arm)
    return np.asarray(outcome_sd / np.sqrt(np.where(net_value > 0, net_value, np.inf)))


def control_chance(as_comparison: Floats) -> Floats:
    """The holdout is a comparison too, and by default is as large as the least control group."""
    return np.clip(as_comparison - LEAST_CONTROL_CHANCE, LEAST_CONTROL_CHANCE, _MOST_CONTROL_CHANCE)


def staying_variance(retention: Floats) -> Floats:
    """With a floor, since a prediction near 0 or 1 is not that sure."""
    return np.maximum(retention * (1 - retention), _LEAST_VARIANCE)


def could_pay(offers: Offers) -> Mask:
    return offers.is_allowed & (offers.mean + Z90 * offers.sd > 0)
