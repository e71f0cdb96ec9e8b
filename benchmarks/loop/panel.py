"""A simulated base that hands over prepared tables, with the features that decide each effect."""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.loop.businesses import FIRST_ROUND

WINDOW, CHANGE_MONTH, CAMPAIGN_MONTH = 4, 2, -8
FEATURES = [f"x{index}" for index in range(6)]
COSTS = {"call": 8.0, "discount": 5.0, "email": 2.0, "gift": 5.0}


class Panel:
    """Traits drift slowly. A treatment given later in a window also moves that window's outcome.

    From the third month, a gift may be added to the offers, or the discount may stop working.
    """

    def __init__(
        self, seed: int, customers: int, adds_gift: bool = False, discount_stops: bool = False
    ) -> None:
        self.adds_gift, self.discount_stops = adds_gift, discount_stops
        rng = np.random.default_rng(seed)
        self.ids = pd.Index([f"c{index}" for index in range(customers)], name="customer_id")
        self.value = 250 * rng.lognormal(0, 0.4, customers)
        self.budget, self.settings = 0.3 * customers, {"feature_columns": FEATURES}
        self.month, self.traits = 0, {}
        traits = rng.normal(size=(customers, len(FEATURES)))
        for month in range(CAMPAIGN_MONTH, 17):
            traits = 0.97 * traits + 0.243 * rng.normal(size=traits.shape)
            self.traits[month] = traits
        self._draws = {month: rng.random(customers) for month in self.traits}
        # One old campaign, which marketers aimed at the risky. Arm -1 was not decided on.
        is_treated = rng.random(customers) < expit(self.traits[CAMPAIGN_MONTH][:, 0])
        self.arms = {CAMPAIGN_MONTH: is_treated * rng.integers(1, 4, customers)}

    @property
    def today(self) -> pd.Timestamp:
        return _date(self.month)

    def advance(self, until: pd.Timestamp) -> None:
        while self.today < until:
            self.month += 1

    def offers(self, months: float) -> pd.DataFrame:
        names = list(COSTS)[: 4 if self.adds_gift and self.month >= CHANGE_MONTH else 3]
        return pd.DataFrame({"treatment": names, "cost": [COSTS[name] for name in names]})

    def contact(self, treatments: pd.Series) -> None:
        self.arms[self.month] = pd.Index(["control", *COSTS]).get_indexer(
            treatments.reindex(self.ids)
        )

    def true_profit_and_cost(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        profit = self._uplift(self.month) * self.value[:, None] - list(COSTS.values())
        return pd.DataFrame(profit, self.ids, list(COSTS)), pd.DataFrame(COSTS, self.ids)

    def tables(self) -> dict[str, pd.DataFrame]:
        def customers(month: int) -> pd.DataFrame:
            features = pd.DataFrame(self.traits[month], self.ids, FEATURES)
            return features.assign(lifetime_value=self.value).reset_index()

        observations = [
            customers(month).assign(
                reference_date=_date(month),
                treatment=np.array(["control", *COSTS])[arm],
                retained=self._stayed(month) if month + WINDOW <= self.month else np.nan,
            )[arm >= 0]
            for month, arm in self.arms.items()
        ]
        return {"observations": pd.concat(observations), "candidates": customers(self.month)}

    def _uplift(self, month: int) -> np.ndarray:
        """Customers by all four treatments. The riskiest are mostly lost causes."""
        x = self.traits[month].T
        winnable = expit(-3 * (x[0] - 1.2))
        annoyed = 0.06 * expit(-3 * (x[3] + 1))
        has_stopped = self.discount_stops and month >= CHANGE_MONTH
        effects = [
            0.14 * expit(2 * x[2] - 1) * winnable - annoyed,
            0.2 * expit(2 * x[1] - 1) * winnable * (not has_stopped),
            0.045 * expit(2 * x[3]) * winnable - annoyed / 2,
            0.22 * expit(2 - x[2]) * winnable,
        ]
        return np.column_stack(effects)

    def _stayed(self, month: int) -> np.ndarray:
        x = self.traits[month].T
        stay = 0.1 + 0.68 * expit(1.3 - 1.2 * x[0] - 0.5 * x[1] + 0.3 * x[4] * x[5])
        for lag in range(WINDOW):
            if (arm := self.arms.get(month + lag)) is not None:
                effect = self._uplift(month + lag)[np.arange(len(arm)), arm - 1]
                stay = stay + (1 - lag / WINDOW) * effect * (arm > 0)
        return 1.0 * (self._draws[month] < stay)


def _date(month: int) -> pd.Timestamp:
    return FIRST_ROUND + pd.DateOffset(months=month)
