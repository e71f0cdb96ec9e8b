"""Refuses logged probabilities that the data contradict.

A decision drawn with probability p stands for (1 - p) / p others that went another way. There may
be more of those, since not everyone need have had the chance, but never fewer.
"""

import numpy as np
import pandas as pd

from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.train.decisions import UNDATED, Decisions

# A mismatch must be beyond luck, in standard errors, and beyond rounding, as a ratio.
_BEYOND_LUCK, _BEYOND_ROUNDING = 5, 1.1


def check_logged(decisions: Decisions, received: Floats, control: str) -> None:
    """`received` is each row's chance of its arm, among the rows that were sampled."""
    is_logged = ~np.isnan(decisions.logged)
    was_open = ~decisions.is_issued & (decisions.logged != 1)
    if not (is_logged & was_open).any():
        return
    kinds = {
        f"that got {name}": is_logged & (decisions.arm == arm)
        for arm, name in [*enumerate(decisions.treatments, start=1), (0, control)]
    } | {"logged as the likelier choice": is_logged & (received > _BEYOND_ROUNDING / 2)}
    dates = {"": was_open} | {
        f" from {np.datetime64(int(decisions.day[inside].min()), 'D')}": was_open & inside
        for inside in (decisions.period == one for one in np.unique(decisions.period))
        if decisions.day[inside].min() != UNDATED
    }
    for when, rows in dates.items():
        customers = pd.factorize(decisions.customer[rows])[0]
        for kind, is_of_kind in kinds.items():
            if _is_too_many(is_of_kind[rows], received[rows], customers):
                logged = decisions.logged[rows & is_of_kind].mean()
                share = np.average(is_of_kind[rows], weights=_unsampled(decisions)[rows])
                raise ChurnError(
                    f"The logged probability does not match the data: decisions {kind}{when} have "
                    f"a mean probability of {logged:.2f}, but are {share:.0%} of all decisions. "
                    "Give the chance of the treatment that each row received, controls included, "
                    "or remove the probability column to have it estimated."
                )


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
