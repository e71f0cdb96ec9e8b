"""90% intervals that allow for customers recurring."""

import numpy as np
from scipy import special

from churn_bandit.stats.arrays import Floats, Keys

Z90 = float(special.ndtri(0.95))


def interval(name: str, estimate: float, standard_error: float) -> dict[str, float]:
    """The columns `name`, `name_lower` and `name_upper`."""
    margin = Z90 * standard_error
    return {name: estimate, f"{name}_lower": estimate - margin, f"{name}_upper": estimate + margin}


class Clusters:
    """Rows grouped by customer, the unit that is independent."""

    def __init__(self, customers: Keys) -> None:
        self._index = np.unique(customers, return_inverse=True)[1]

    def error(self, influence: Floats) -> float:
        """The standard error of an estimate whose deviation is the sum of `influence`."""
        totals = np.bincount(self._index, influence)
        return float(np.sqrt(totals @ totals * len(totals) / max(len(totals) - 1, 1)))

    def mean(self, name: str, values: Floats, weights: Floats) -> dict[str, float]:
        """The weighted mean, as an `interval`."""
        share = weights / weights.sum()
        mean = float(share @ values)
        return interval(name, mean, self.error(share * (values - mean)))
