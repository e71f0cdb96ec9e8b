"""Some or all of today's customers, with the offers that each may have."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from churn_bandit.decide.allocation import Limits
from churn_bandit.decide.learning import Programme, plan_round
from churn_bandit.decide.offers import Economics, Offers, Posteriors, limits_of
from churn_bandit.decide.policy import Draws, Policy
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Keys, Mask


@dataclass(frozen=True)
class Round:
    """`customers` is like `churn_prospects`, and `catalogue` like `churn_catalogue`."""

    customers: pd.DataFrame
    catalogue: pd.DataFrame
    posteriors: Posteriors
    is_eligible: Mask
    budget: float | None = None
    programme: Programme = field(default_factory=Programme)
    seed: int = 0
    issue: str = ""  # With the seed, it keys the draws.

    @cached_property
    def economics(self) -> Economics:
        return Economics.of(self.customers, self.catalogue)

    @cached_property
    def limits(self) -> Limits:
        return limits_of(self.catalogue, self.budget)

    @cached_property
    def offers(self) -> Offers:
        return Offers.of(self.posteriors, self.economics, self.is_eligible).within(self.limits)

    @cached_property
    def excluded_because(self) -> pd.Series:
        return self.customers.reindex(columns=["excluded_because"])["excluded_because"].astype(
            object
        )

    @cached_property
    def is_open(self) -> Mask:
        return self._among(self.excluded_because.isna())

    @cached_property
    def is_held_out_alone(self) -> Mask:
        """Would be open, but for the holdout."""
        is_free = self.customers.get("is_free", True)
        return self._among(self.excluded_because.eq("holdout") & is_free)

    @cached_property
    def stands_for(self) -> Floats:
        """In a sample, the customers behind each row."""
        return np.ones(len(self.customers)) * np.asarray(self.customers.get("stands_for", 1))

    @cached_property
    def open_offers(self) -> Offers:
        return self.offers[self.is_open]

    @cached_property
    def open_draws(self) -> Draws:
        names = self.catalogue["treatment"]
        return Draws.keyed(self._keys[self.is_open], names, self.seed, self.issue)

    def uniform(self, purpose: str) -> Floats:
        return noise.uniform(self._keys, self.seed, self.issue, purpose)

    @cached_property
    def _keys(self) -> Keys:
        return noise.hash_ids(self.customers["customer_id"])

    def policy(self) -> Policy:
        is_resting = self._among(self.excluded_because.isin(["cooldown", "cooldown as a control"]))
        is_reachable = self.is_open | is_resting
        counts = self.stands_for[self.is_open], self.stands_for[is_reachable]
        everyone = self.offers[is_reachable]
        return plan_round(self.open_offers, everyone, self.limits, self.programme, counts)

    def _among(self, rows: pd.Series) -> Mask:
        return np.asarray(rows.to_numpy(bool) & self.offers.is_allowed.any(axis=1))
