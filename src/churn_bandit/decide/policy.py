"""The one policy: Thompson sampling under limits, with a few customers set aside to learn from.

`price` needs only a sample of a round. Given its prices, `decide` takes each customer alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.decide.allocation import Limits, Prices, of_arm, relax, settle, with_control
from churn_bandit.decide.offers import Offers
from churn_bandit.decide.reserve import Reserve
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask
from churn_bandit.stats.intervals import Z90

LEAST_CONTROL_CHANCE = 0.05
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

    def __getitem__(self, rows: Mask) -> "Draws":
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

    def draw_sd(self, offers: Offers) -> Floats:
        """Short of the full spread, mostly what more data would remove. New offers have trials."""
        learnable = np.where(self.is_new, 0, offers.learnable_sd) ** 2
        return self.spread * np.sqrt(learnable + self.spread**2 * (offers.sd**2 - learnable))

    def sampled(self, offers: Offers, draws: Draws) -> Floats:
        return offers.mean + self.draw_sd(offers) * draws.normal

    def value(self, offers: Offers, draws: Draws) -> Floats:
        return self.reserve.worthwhile(offers, self.sampled(offers, draws))

    def favourite(self, offers: Offers) -> Integers:
        """The arm that an explorer gets if they make the cut."""
        surplus = self.best_prices.surplus(offers.allowed_mean, offers.cost)
        return (surplus.argmax(axis=1) + 1) * offers.is_allowed.any(axis=1)

    def group_chances(self, offers: Offers) -> Floats:
        """Customers by groups, all but SAMPLED."""
        left_out = self.exploration_rate * (1 - self.treated_share)
        control = max(LEAST_CONTROL_CHANCE - left_out, 0)
        shared = np.tile([self.exploration_rate, control], (len(offers), 1))
        return np.hstack([shared, self.trial_rate * could_pay(offers)])

    def set_aside_chances(self, offers: Offers) -> tuple[Floats, Floats]:
        """The chance of each treatment as an explorer or in a trial, and that of being SAMPLED."""
        groups = self.group_chances(offers)
        favourite = np.eye(offers.mean.shape[1] + 1)[self.favourite(offers), 1:]
        explored = self.exploration_rate * self.treated_share * favourite
        return explored + groups[:, TRIAL:], 1 - groups.sum(axis=1, keepdims=True)

    def group(self, offers: Offers, draws: Draws) -> Integers:
        is_in = draws.group[:, None] < self.group_chances(offers).cumsum(axis=1)
        return np.where(is_in.any(axis=1), is_in.argmax(axis=1), SAMPLED)

    def set_aside(self, offers: Offers, draws: Draws) -> Integers:
        """The arms of those who are not SAMPLED; 0 for those who are."""
        group = self.group(offers, draws)
        explored = self.favourite(offers) * (draws.rank < self.treated_share)
        return np.select([group == EXPLORER, group >= TRIAL], [explored, group - TRIAL + 1], 0)

    def price(self, offers: Offers, draws: Draws, limits: Limits) -> Prices:
        rest = self.group(offers, draws) == SAMPLED
        left = limits.after(self._admitted(limits, offers, draws), offers.cost)
        return relax(self.value(offers, draws)[rest], offers.cost[rest], left).prices

    def decide(self, offers: Offers, draws: Draws, prices: Prices) -> Integers:
        """Each customer's arm: 0 for control, else the treatment's column plus one."""
        best = with_control(prices.surplus(self.value(offers, draws), offers.cost)).argmax(axis=1)
        return np.where(self.group(offers, draws) == SAMPLED, best, self.set_aside(offers, draws))

    def decide_within(
        self, limits: Limits, offers: Offers, draws: Draws, prices: Prices
    ) -> Integers:
        """`decide` for a whole round, give or take a few at the margin, so that limits hold."""
        arm, rest = self._admitted(limits, offers, draws), self.group(offers, draws) == SAMPLED
        wanted, value = self.decide(offers, draws, prices)[rest], self.value(offers, draws)[rest]
        arm[rest] = settle(wanted, value, offers.cost[rest], limits.after(arm, offers.cost), prices)
        return arm

    def rank(self, arm: Integers, offers: Offers, draws: Draws) -> Floats:
        """In (0, 1) among the treated, best first, with those set aside spread evenly."""
        group = self.group(offers, draws)
        is_ranked = (arm > 0) & (group == SAMPLED)
        value = pd.Series(of_arm(self.sampled(offers, draws), arm)).where(is_ranked)
        by_value = (value.rank(method="first", ascending=False) - 0.5) / max(is_ranked.sum(), 1)
        at_random = draws.rank / np.where(group == EXPLORER, self.treated_share or 1, 1)
        return np.where(is_ranked, by_value, at_random)

    def _admitted(self, limits: Limits, offers: Offers, draws: Draws) -> Integers:
        arm = self.set_aside(offers, draws)
        picked = np.flatnonzero(arm)
        queue = picked[np.argsort(draws.rank[picked])]
        arm[queue] = limits.admit(arm[queue], offers.cost[queue])
        return arm


def could_pay(offers: Offers) -> Mask:
    return offers.is_allowed & (offers.mean + Z90 * offers.sd > 0)
