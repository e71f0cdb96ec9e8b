"""What each way of spending a budget would earn, judged on past decisions (Dudik et al., 2011).

Past decisions are weighted to be as many, and as promising, as the customers who are open today.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from churn_bandit.decide.allocation import Limits, share_that_fits
from churn_bandit.decide.offers import Economics, Offers, Posteriors, by_treatment
from churn_bandit.decide.policy import Draws, Lot
from churn_bandit.decide.round import Round
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.stats.intervals import Clusters, interval
from churn_bandit.stats.parallel import in_parallel

OURS, PAST = "churn_bandit", "what was done"
RISK, SINGLE = "churn risk", "best single treatment"
BUDGET_MULTIPLES = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0]
_MATCHED_QUANTILES = [0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98]
# Without a budget, and with nobody worth treating, budgets lie around this share of treating all.
_FALLBACK_SHARE = 0.1

Plan = Floats  # Decisions by treatments: the chance of being given each.


@dataclass(frozen=True)
class Replay:
    held_out: pd.DataFrame
    past: pd.DataFrame  # decision_id and customer_id
    economics: Economics
    is_allowed: Mask
    today: Round
    seed: int

    @property
    def treatments(self) -> pd.Series:
        return self.today.catalogue["treatment"]

    @property
    def capacity(self) -> Floats:
        return self.today.limits.capacity

    @property
    def round_size(self) -> float:
        return float(self.today.stands_for[self._is_in_audience].sum())

    @cached_property
    def _is_in_audience(self) -> Mask:
        """Unlike `Round.is_open`, whatever the budget."""
        return np.asarray(self.today.excluded_because.isna())

    def wide(self, column: str) -> Floats:
        return by_treatment(self.held_out, column, self.past["decision_id"], self.treatments)

    @cached_property
    def weight(self) -> Floats:
        """How many of a round's customers each past decision stands for."""
        weight, today = (
            self.wide("population_weight")[:, 0],
            self.today.offers.mean[self._is_in_audience],
        )
        is_offered = self.today.is_eligible.any(axis=0)
        past, today = (np.where(is_offered, mean, -np.inf) for mean in (self.offers.mean, today))
        edges = np.quantile(past.max(axis=1), _MATCHED_QUANTILES)

        def cell(mean: Floats) -> Integers:
            return np.asarray(
                mean.argmax(axis=1) + mean.shape[1] * np.searchsorted(edges, mean.max(axis=1))
            )

        cells = (len(edges) + 1) * past.shape[1]
        then = np.bincount(cell(past), weight, cells)
        now = np.bincount(cell(today), self.today.stands_for[self._is_in_audience], cells)
        weight = weight * (now[cell(past)] + 1e-9) / then[cell(past)]
        return np.asarray(weight * self.round_size / weight.sum())[:, None]

    @cached_property
    def posteriors(self) -> Posteriors:
        today = self.held_out.assign(uplift_mean=self.held_out["uplift_today"])
        return Posteriors.of(today, self.past["decision_id"], self.treatments)

    @cached_property
    def offers(self) -> Offers:
        return Offers.of(self.posteriors, self.economics, self.is_allowed)

    @cached_property
    def _draws(self) -> Draws:
        return Draws.fresh(self.offers, np.random.default_rng(self.seed))

    @cached_property
    def _by_risk(self) -> Integers:
        return np.argsort(self.posteriors.retention_if_untreated[:, 0], kind="stable")

    @cached_property
    def _folds(self) -> Floats:
        return self.wide("fold")[:, 0]

    @cached_property
    def _past_chance(self) -> Floats:
        return self.wide("past_chance")

    @cached_property
    def _reach(self) -> Floats:
        """A treatment is graded on the dates when it was on offer, which stand for all dates.

        Each counts by the chance that the effect has not changed since.
        """
        return np.asarray(((self._past_chance > 0) * self.wide("relevance")).clip(min=1e-9))

    def _graded(self, plan: Plan) -> Floats:
        """The weights of a plan's decisions. Each treatment keeps its number of customers."""
        planned = self.weight * plan
        reached = planned * self._reach
        return np.asarray(reached * planned.sum(axis=0) / reached.sum(axis=0).clip(min=1e-300))

    def ours(self, budget: float) -> Plan:
        """By the policy that today's round would have under this budget."""
        today = replace(self.today, budget=budget)
        if not today.is_open.any():
            return np.zeros_like(self.offers.mean)
        lot = Lot(today.policy(), self.offers.within(today.limits), self._draws)
        return lot.expected_shares(today.limits, self.weight)

    def riskiest_first(self, budget: float) -> Plan:
        """With whichever one treatment is expected to earn most that way."""
        order, fits = self._by_risk, np.empty(self.is_allowed.shape)
        taken = (self.weight * self.is_allowed)[order]
        affordable = _share_in_turn(taken * self.offers.cost[order], budget)
        fits[order] = np.minimum(affordable, _share_in_turn(taken, self.capacity))
        return self._best_column(fits * self.is_allowed, budget)

    def single_treatment(self, budget: float) -> Plan:
        """The best one treatment, given to customers at random."""
        taken = self.weight * self.is_allowed
        affordable = share_that_fits((taken * self.offers.cost).sum(axis=0), budget)
        share = np.minimum(affordable, share_that_fits(taken.sum(axis=0), self.capacity))
        return self._best_column(np.where(self.is_allowed, share, 0.0), budget)

    def at_random(self, budget: float) -> Plan:
        plan = self.is_allowed / self.is_allowed.sum(axis=1, keepdims=True).clip(min=1)
        return self._thinned(plan, budget)

    def spend(self, plan: Plan) -> float:
        return float((self.weight * plan * self.offers.cost).sum())

    def _thinned(self, plan: Plan, budget: float) -> Plan:
        return plan * Limits(budget, self.capacity).thin(self.weight * plan, self.offers.cost)

    def _best_column(self, plans: Plan, budget: float) -> Plan:
        """Each fold takes the treatment whose whole plan its own predictions value most.

        The other folds' predictions have seen this one's outcomes. A treatment that reaches
        nobody in a fold is worth 0 to it, which is still better than a loss.
        """
        taken, chosen = self.weight * plans, np.zeros_like(plans)
        customers, expected = taken.sum(axis=0), taken * self.offers.mean
        for fold in np.unique(self._folds):
            rows = self._folds == fold
            value_each = expected[rows].sum(axis=0) / taken[rows].sum(axis=0).clip(min=1e-300)
            best = np.where(customers > 0, value_each * customers, -np.inf).argmax()
            chosen[rows, best] = plans[rows, best]
        return self._thinned(chosen, budget)

    def graded_weights(self, budget: float) -> dict[str, Floats]:
        plans = {
            OURS: self.ours(budget),
            RISK: self.riskiest_first(budget),
            SINGLE: self.single_treatment(budget),
            "random": self.at_random(budget),
            "nothing": np.zeros_like(self.offers.mean),
        }
        weights = {name: self._graded(plan) for name, plan in plans.items()}
        return weights | {PAST: self.weight * self._past_chance}


def _share_in_turn(wanted: Floats, limit: Floats | float) -> Floats:
    """Of each row, once the rows above it have had all that they want."""
    before = wanted.cumsum(axis=0) - wanted
    return share_that_fits(wanted, (limit - before).clip(min=0))


def _widening_for_choice(plan: Plan) -> float:
    """Where folds chose differently, each choice hung on the other folds' luck.

    Their errors then go together, which at most doubles the variance.
    """
    return float(np.sqrt(2)) if plan.any(axis=0).sum() > 1 else 1.0


def policy_values(replay: Replay, budget: float | None) -> pd.DataFrame:
    """Around the budget or, without one, around what our policy would spend unchecked."""
    economics, clusters = replay.economics, Clusters(noise.hash_ids(replay.past["customer_id"]))
    saved, is_measured = replay.wide("observed_uplift"), replay.wide("is_measured")
    profit = saved * economics.lifetime_value - economics.cost(replay.wide("observed_retention"))
    unmeasured_sd = replay.posteriors.sd * (1 - is_measured)
    money_sd = unmeasured_sd * economics.lifetime_value
    shares = replay.weight[:, 0] / replay.round_size

    def estimate(name: str, weights: Floats, widening: float, in_money: bool) -> dict[str, float]:
        gains = np.einsum("ij,ij->i", weights, profit if in_money else saved)
        # Where the prediction stood in, its errors are taken to point all one way.
        assumed = np.einsum("ij,ij->j", weights, money_sd if in_money else unmeasured_sd)
        measured = widening * clusters.error(gains - shares * gains.sum())
        return interval(name, gains.sum(), np.hypot(measured, np.linalg.norm(assumed)))

    if budget is None:
        unchecked = replay.spend(replay.ours(np.inf))
        budget = unchecked or _FALLBACK_SHARE * replay.spend(replay.at_random(np.inf))

    def graded(name: str, weights: Floats, ours: Floats) -> dict[str, object]:
        treats_anyone = weights.any()
        has_chosen = name in (RISK, SINGLE) and treats_anyone
        widening = _widening_for_choice(weights) if has_chosen else 1.0
        commonest = replay.treatments.iloc[weights.sum(axis=0).argmax()]
        return {
            "policy": name,
            "treatment": commonest if has_chosen else None,
            "customers_treated": weights.sum(),
            "cost": (weights * replay.offers.cost).sum(),
            "measured_share": np.average(is_measured, weights=weights) if treats_anyone else np.nan,
            **estimate("customers_saved", weights, widening, in_money=False),
            **estimate("net_profit", weights, widening, in_money=True),
            **estimate("our_gain", ours - weights, widening, in_money=True),
        }

    def grade(multiple: float) -> pd.DataFrame:
        policies = replay.graded_weights(multiple * budget)
        rows = pd.DataFrame(graded(name, own, policies[OURS]) for name, own in policies.items())
        return rows.assign(budget_multiple=multiple, budget=multiple * budget)

    return pd.concat(in_parallel(grade, BUDGET_MULTIPLES), ignore_index=True)
