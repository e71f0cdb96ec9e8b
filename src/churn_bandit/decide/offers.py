"""What each treatment costs and earns for each customer. Prices need no refit."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from churn_bandit.decide.allocation import MONEY_UNITS, Limits, to_units, within_reach
from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.stats.names import name_key


def by_treatment(rows: pd.DataFrame, column: str, keys: pd.Series, treatments: pd.Series) -> Floats:
    """A column of a table with a row per key and treatment, as keys by treatments."""
    row = pd.Index(keys).get_indexer(rows[keys.name])
    codes, names = pd.factorize(rows["treatment"])
    arm = pd.Index(map(name_key, treatments)).get_indexer(list(map(name_key, names)))[codes]
    is_wanted = (row >= 0) & (arm >= 0)
    wide = np.full((len(keys), len(treatments)), np.nan)
    wide[row[is_wanted], arm[is_wanted]] = rows[column].to_numpy(float)[is_wanted]
    if np.isnan(wide).any():
        raise ChurnError("The posteriors are for other customers or treatments: rebuild them.")
    return wide


@dataclass(frozen=True)
class Posteriors:
    """Customers by treatments."""

    COLUMNS: ClassVar = ("uplift_mean", "uplift_sd", "learnable_sd", "retention_if_untreated")

    mean: Floats
    sd: Floats
    learnable_sd: Floats
    retention_if_untreated: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame, keys: pd.Series, treatments: pd.Series) -> Self:
        """From a table like `churn_uplift_posteriors`."""
        return cls(*(by_treatment(rows, column, keys, treatments) for column in cls.COLUMNS))


@dataclass(frozen=True)
class Economics:
    """Arrays that broadcast to customers by treatments."""

    lifetime_value: Floats
    fixed_cost: Floats
    cost_if_retained: Floats

    @classmethod
    def of(cls, customers: pd.DataFrame, catalogue: pd.DataFrame) -> Self:
        """From `lifetime_value` and `window_revenue`, and each treatment's cost columns."""
        money = customers.reindex(columns=["lifetime_value", "window_revenue"]).astype(float)
        value, revenue = money.fillna(0).clip(lower=0).to_numpy().T
        prices = catalogue.reindex(columns=["cost", "cost_if_retained", "discount_rate"])
        fixed, if_retained, discount = prices.astype(float).fillna(0).to_numpy().T
        return cls(value[:, None], fixed, if_retained + discount * revenue[:, None])

    def cost(self, retention_if_treated: Floats) -> Floats:
        """Everyone who stays takes the offer, including those who would have stayed anyway."""
        return self.fixed_cost + self.cost_if_retained * retention_if_treated

    @property
    def value_per_uplift(self) -> Floats:
        return self.lifetime_value - self.cost_if_retained


@dataclass(frozen=True)
class Offers:
    """Customers by treatments. Net value has a normal posterior; `cost` is expected cost."""

    mean: Floats
    sd: Floats
    learnable_sd: Floats
    retention: Floats  # if treated
    lifetime_value: Floats  # one column
    cost: Floats
    is_allowed: Mask

    @classmethod
    def of(cls, posteriors: Posteriors, economics: Economics, is_allowed: Mask) -> Self:
        retention = (posteriors.retention_if_untreated + posteriors.mean).clip(0, 1)
        cost = to_units(economics.cost(retention)) / MONEY_UNITS
        mean = posteriors.mean * economics.lifetime_value - cost
        sd, learnable_sd = np.abs(economics.value_per_uplift) * [
            posteriors.sd,
            posteriors.learnable_sd,
        ]
        return cls(mean, sd, learnable_sd, retention, economics.lifetime_value, cost, is_allowed)

    @property
    def allowed_mean(self) -> Floats:
        return np.where(self.is_allowed, self.mean, -np.inf)

    def within(self, limits: Limits) -> Self:
        return replace(self, is_allowed=self.is_allowed & within_reach(self.cost, limits))

    def __getitem__(self, rows: Mask | Integers | slice) -> Offers:
        return Offers(*(getattr(self, one.name)[rows] for one in fields(self)))

    def __len__(self) -> int:
        return len(self.mean)


def limits_of(catalogue: pd.DataFrame, budget: float | None) -> Limits:
    capacity = catalogue.reindex(columns=["capacity"])["capacity"].astype(float).fillna(np.inf)
    return Limits(np.inf if budget is None else budget, np.floor(capacity.to_numpy()))


def eligibility_matrix(
    listed: pd.DataFrame, customer_ids: pd.Series, catalogue: pd.DataFrame
) -> Mask:
    """A restricted treatment goes only to its listed customers."""
    is_eligible = np.ones((len(customer_ids), len(catalogue)), dtype=bool)
    for column in np.flatnonzero(catalogue["is_restricted"]):
        own = listed["treatment"] == catalogue["treatment"].iloc[column]
        is_eligible[:, column] = customer_ids.isin(listed.loc[own, "customer_id"])
    return is_eligible
