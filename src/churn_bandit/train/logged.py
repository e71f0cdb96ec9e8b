"""Refuses logged probabilities that the data contradict.

A decision drawn with probability p stands for (1 - p) / p others that went another way. There may
be more of those, since not everyone need have had the chance, but never fewer.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.train.decisions import UNDATED, Decisions
from churn_bandit.train.propensity import Propensities

# A mismatch must be beyond luck, in standard errors, and beyond rounding, as a ratio.
_BEYOND_LUCK, _BEYOND_ROUNDING = 5, 1.1
_ROUNDING = 1e-4
_REMEDY = (
    "Give the chance of the treatment that each row received, among the rows in the table, or "
    "remove the probability column to have it estimated."
)


def check_logged(decisions: Decisions, propensities: Propensities, control: str) -> None:
    is_logged, chance = ~np.isnan(decisions.logged) & ~decisions.is_issued, propensities.received
    if not is_logged.any():
        return
    was_open = ~decisions.is_issued & (decisions.logged != 1)
    if not was_open.any() and np.ptp(decisions.arm[is_logged]):
        raise ChurnError(f"Every logged probability is 1, yet the treatments differ. {_REMEDY}")

    def check(kind: str, is_of_kind: Mask, rows: Mask) -> None:
        customers = pd.factorize(decisions.customer[rows])[0]
        if _is_too_many((is_logged & is_of_kind)[rows], chance[rows], customers):
            drawn = rows & is_logged & is_of_kind
            unsampled = _unsampled(decisions)[rows]
            raise ChurnError(
                f"The logged probability does not match the data: by their probabilities, {kind} "
                f"should be {1 / np.mean(1 / decisions.logged[drawn]):.0%} of those left to chance,"
                f" but are {np.average(is_of_kind[rows], weights=unsampled):.0%}. {_REMEDY}"
            )

    arms = [*enumerate(decisions.treatments, start=1), (0, control)]
    slices = [_slices(decisions, arm, propensities.by_arm[:, arm]) for arm, _ in arms]
    for by_arm in zip(*slices, strict=True):  # The broadest mismatch is the clearest to name.
        for (arm, name), (among, rows) in zip(arms, by_arm, strict=True):
            check(f"{among}decisions that got {name}", decisions.arm == arm, rows & was_open)
    check("decisions logged as the likelier choice", chance > _BEYOND_ROUNDING / 2, was_open)


def _slices(decisions: Decisions, arm: int, estimated: Floats) -> Iterator[tuple[str, Mask]]:
    """Errors can cancel out between dates, kinds of customer, or high and low probabilities."""
    yield "", np.ones(len(decisions), bool)
    for period in np.unique(decisions.period):
        if (day := decisions.day[inside := decisions.period == period].min()) != UNDATED:
            yield f"from {np.datetime64(int(day), 'D')}, ", inside
    for edge in np.quantile(estimated, [0.5, 0.8, 0.95]):
        yield "among customers whose features favour them, ", estimated >= edge
    if decisions.arms == 2:  # Only then does each row tell its chance of either arm.
        logged = np.where(decisions.arm == arm, decisions.logged, 1 - decisions.logged)
        for edge in np.nanquantile(logged, [0.05, 0.2, 0.5]) + _ROUNDING:
            yield f"where the chance was at most {edge:.2f}, ", ~(logged > edge)


def _unsampled(decisions: Decisions) -> Floats:
    return np.asarray(1 / (decisions.received * decisions.sampling_rate).sum(axis=1))


def _is_too_many(is_of_kind: Mask, chance: Floats, customers: Integers) -> bool:
    implied = np.divide(1 - chance, chance, out=np.zeros(len(chance)), where=is_of_kind)
    others = ~is_of_kind
    if implied.sum() <= _BEYOND_ROUNDING * others.sum():
        return False
    # As the probabilities have it or, where customers keep their arm, as their totals do.
    variance = max(implied @ (1 + implied), (np.bincount(customers, implied - others) ** 2).sum())
    return bool(implied.sum() - others.sum() > _BEYOND_LUCK * np.sqrt(variance))
