"""90% intervals that allow for customers recurring."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Z90 = float(special.ndtri(0.95))


class Clusters:
    """Rows grouped by customer, the unit that is independent."""

    def __init__(self, customers: NDArray[np.uint64]) -> None:
        self._index = np.unique(customers, return_inverse=True)[1]

    def error(self, influence: NDArray[np.float64]) -> float:
        """The standard error of an estimate whose deviation is the sum of `influence`."""
        totals = np.bincount(self._index, influence)
        return float(np.sqrt(totals @ totals * len(totals) / max(len(totals) - 1, 1)))

    def mean(
        self, values: NDArray[np.float64], weights: NDArray[np.float64]
    ) -> tuple[float, float, float]:
        """The weighted mean, and its lower and upper end."""
        share = weights / weights.sum()
        mean = float(share @ values)
        margin = Z90 * self.error(share * (values - mean))
        return mean, mean - margin, mean + margin
