"""Natural cubic splines for a column of about unit spread."""

from dataclasses import dataclass

import numpy as np
from scipy import interpolate, special

from churn_bandit.stats.arrays import Floats, Integers

_KNOT_COUNT = 10
# Knots sit at the quantiles of a normal this wide, a little wider than a standardised column.
_KNOT_SPREAD = 1.4
_KNOTS = _KNOT_SPREAD * special.ndtri((np.arange(_KNOT_COUNT) + 0.5) / _KNOT_COUNT)
# The eigenvectors of a difference penalty order the splines from smooth to wiggly (Eilers and Marx,
# 1996). The first two, a constant and a slope, are left to the straight line.
_DIFFERENCES = np.diff(np.eye(_KNOT_COUNT), axis=0)
_HEIGHTS = np.linalg.eigh(_DIFFERENCES.T @ _DIFFERENCES)[1][:, 2:] * np.sqrt(_KNOT_COUNT)

GRID = np.linspace(_KNOTS[0], _KNOTS[-1], 129)
# Curve by point of GRID. Each has about unit spread, and is flat beyond the grid.
CURVES = interpolate.CubicSpline(_KNOTS, _HEIGHTS * np.sign(_HEIGHTS[0]), bc_type="natural")(GRID).T


def nearest(values: Floats) -> Integers:
    """The nearest point of GRID: far quicker than interpolating."""
    steps = (values - GRID[0]) / (GRID[1] - GRID[0])
    return (steps + 0.5).clip(0, len(GRID) - 1).astype(np.intp)


@dataclass(frozen=True, eq=False)
class Spline:
    """A curve of one column, by its heights on GRID."""

    column: int
    heights: Floats

    def __call__(self, matrix: Floats) -> Floats:
        return self.heights[nearest(matrix[:, self.column])]
