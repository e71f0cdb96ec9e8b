"""What a saved customer goes on to spend, as a share of what look-alikes who stayed anyway do.

No save can be seen. But if saved customers were like other stayers, a treatment would have no
effect on the gap between a customer's revenue and the revenue expected of a stayer.
"""

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.intervals import Clusters, interval
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions

# Believed beforehand: whatever made someone nearly leave tends to come back.
_PRIOR_FIRST, _PRIOR_LATER, _PRIOR_SD = 1.0, 0.85, 0.25
_BOUNDS = (0.2, 1.5)
# The ratio means nothing until the effect on staying is this many standard errors from 0.
_LEAST_SIGNAL = 3


def unmeasured(windows: int) -> pd.DataFrame:
    used = np.r_[_PRIOR_FIRST, np.full(windows - 1, _PRIOR_LATER)]
    return pd.DataFrame(
        {"window_number": range(1, windows + 1), "share_used": used, "share_used_sd": _PRIOR_SD}
    )


def _lift_and_residual(weighted: WeightedDecisions, retention: Floats) -> Floats:
    """Each row counts by how far its arm was expected to move it."""
    decisions, chance = weighted.decisions, weighted.chance
    lift = weighted.weight * ((decisions.received - chance) * retention).sum(axis=1)
    return np.array([lift, decisions.retained - (chance * retention).sum(axis=1)])


def measure_persistence(
    weighted: WeightedDecisions,
    retention: Floats,
    revenue: Floats,
    of_a_stayer: Floats,
    price_cuts: list[str],
) -> pd.DataFrame:
    """`retention` is out of fold, by arm. The next two are by window, `revenue` NaN while open."""
    decisions = weighted.decisions
    # A price cut may lower the first window's revenue of everyone who gets it, saved or not.
    at_full_price = weighted.restricted_to(
        np.tile(
            [name not in price_cuts for name in [None, *decisions.treatments]], (len(decisions), 1)
        )
    )
    first, later = (_lift_and_residual(one, retention) for one in (at_full_price, weighted))
    lift, residual = np.where(np.arange(revenue.shape[1]) == 0, first[..., None], later[..., None])
    stayed = decisions.retained[:, None]
    clusters, is_seen = Clusters(decisions.customer), ~np.isnan(revenue + of_a_stayer)
    revenue, of_a_stayer = (np.where(is_seen, one, 0) for one in (revenue, of_a_stayer))
    # In units of the customer's own size, so that the largest do not decide it.
    weight = lift / of_a_stayer[:, :1].clip(min=1e-9)
    gaps, saves = weight * (revenue - stayed * of_a_stayer), weight * residual * of_a_stayer

    def share(windows: slice) -> tuple[float, float]:
        gap, saved = gaps[:, windows].sum(axis=1), saves[:, windows].sum(axis=1)
        if saved.sum() <= _LEAST_SIGNAL * clusters.error(saved):
            return np.nan, np.nan
        ratio = gap.sum() / saved.sum()
        return 1 + ratio, clusters.error((gap - ratio * saved) / saved.sum())

    rows = unmeasured(revenue.shape[1])
    for windows in (slice(0, 1), slice(1, None)):
        measured, error = share(windows)
        if np.isfinite(measured):
            trust, own = _PRIOR_SD**2 / (_PRIOR_SD**2 + error**2), rows.index[windows]
            rows.loc[own, "share_used"] += trust * (measured - rows.loc[own, "share_used"])
            rows.loc[own, "share_used_sd"] *= np.sqrt(1 - trust)
    each = [interval("share", *share(slice(window, window + 1))) for window in rows.index]
    return rows.join(pd.DataFrame(each)).assign(share_used=rows["share_used"].clip(*_BOUNDS))
