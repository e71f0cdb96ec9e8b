"""A simulated customer base that answers rounds with outcomes, four months late."""

import numpy as np
import pandas as pd
from scipy.special import expit

WINDOW = 4
CHANGE_ROUND = 2
SCENARIOS = ["steady", "better treatment added", "best treatment stops working"]
FEATURES = [f"x{index}" for index in range(6)]
COSTS = {"call": 8.0, "discount": 5.0, "email": 2.0, "gift": 5.0}


class World:
    """Traits drift slowly. A treatment given later in a window also moves that window's outcome."""

    def __init__(self, scenario: str, seed: int, customers: int = 20_000) -> None:
        self.scenario, self.rng = scenario, np.random.default_rng(seed)
        self.ids = pd.Series([f"c{index}" for index in range(customers)])
        self.value = 250 * self.rng.lognormal(0, 0.4, customers)
        self.budget = 0.3 * customers
        self.traits = {}
        traits = self.rng.normal(size=(customers, len(FEATURES)))
        for month in range(-8, 12):
            traits = 0.97 * traits + 0.243 * self.rng.normal(size=traits.shape)
            self.traits[month] = traits
        self._luck = {month: self.rng.random(customers) for month in self.traits}

    def features(self, month: int) -> pd.DataFrame:
        return pd.DataFrame(self.traits[month], columns=FEATURES)

    def catalogue(self, month: int) -> pd.DataFrame:
        has_gift = self.scenario == SCENARIOS[1] and month >= CHANGE_ROUND
        names = list(COSTS)[: 4 if has_gift else 3]
        return pd.DataFrame({"treatment": names, "cost": [COSTS[name] for name in names]})

    def retention(self, month: int) -> np.ndarray:
        x = self.traits[month].T
        return 0.1 + 0.68 * expit(1.3 - 1.2 * x[0] - 0.5 * x[1] + 0.3 * x[4] * x[5])

    def uplift(self, month: int) -> np.ndarray:
        """Customers by all four treatments. The riskiest are mostly lost causes."""
        x = self.traits[month].T
        winnable = expit(-3 * (x[0] - 1.2))
        annoyed = 0.06 * expit(-3 * (x[3] + 1))
        has_stopped = self.scenario == SCENARIOS[2] and month >= CHANGE_ROUND
        effects = [
            0.14 * expit(2 * x[2] - 1) * winnable - annoyed,
            0.2 * expit(2 * x[1] - 1) * winnable * (not has_stopped),
            0.045 * expit(2 * x[3]) * winnable - annoyed / 2,
            0.22 * expit(2 - x[2]) * winnable,
        ]
        return np.column_stack(effects)

    def outcomes(self, month: int, given: dict[int, np.ndarray]) -> np.ndarray:
        """Who stayed through the window from `month`, given each month's arms (0 is control)."""
        stay = self.retention(month)
        for lag in range(WINDOW):
            if month + lag in given:
                effects = np.column_stack([0 * stay, self.uplift(month + lag)])
                stay = stay + (1 - lag / WINDOW) * effects[np.arange(len(stay)), given[month + lag]]
        return (self._luck[month] < stay).astype(int)

    def history(self) -> pd.DataFrame:
        """One old campaign, which marketers aimed at the risky."""
        month, rng = -8, np.random.default_rng(len(self.ids))
        is_treated = rng.random(len(self.ids)) < expit(self.traits[month][:, 0])
        arm = is_treated * rng.integers(1, 4, len(self.ids))
        return self.features(month).assign(
            customer_id=self.ids,
            reference_date=date_of(month),
            treatment=np.array(["control", *COSTS])[arm],
            retained=self.outcomes(month, {month: arm}),
        )


def date_of(month: int) -> pd.Timestamp:
    return pd.Timestamp("2025-01-01") + pd.DateOffset(months=month)
