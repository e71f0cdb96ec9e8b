"""What a treatment costs and earns. Kept outside the uplift model, so prices need no refit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_bandit.policy.allocation import MONEY_UNITS, to_units


@dataclass(frozen=True)
class Economics:
    """Arrays that broadcast to customers by treatments."""

    lifetime_value: NDArray[np.float64]
    fixed_cost: NDArray[np.float64]
    cost_if_retained: NDArray[np.float64]

    @classmethod
    def of(cls, customers: pd.DataFrame, catalogue: pd.DataFrame) -> Self:
        """From `lifetime_value` and `window_revenue`, and each treatment's cost columns."""
        money = customers.reindex(columns=["lifetime_value", "window_revenue"]).astype(float)
        value, revenue = money.fillna(0).clip(lower=0).to_numpy().T
        prices = catalogue.reindex(columns=["cost", "cost_if_retained", "discount_rate"])
        fixed, if_retained, discount = prices.astype(float).fillna(0).to_numpy().T
        return cls(value[:, None], fixed, if_retained + discount * revenue[:, None])

    def cost(self, retention_if_treated: NDArray[np.float64]) -> NDArray[np.float64]:
        """Everyone who stays takes the offer, including those who would have stayed anyway."""
        expected = self.fixed_cost + self.cost_if_retained * retention_if_treated.clip(0, 1)
        return to_units(expected) / MONEY_UNITS

    @property
    def value_per_uplift(self) -> NDArray[np.float64]:
        return self.lifetime_value - self.cost_if_retained
