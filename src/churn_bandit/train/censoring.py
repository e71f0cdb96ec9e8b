"""Weights that make the customers who were left alone stand for everyone.

A contact before a customer's outcome was settled hides what they would have done alone. Dropping
those rows is not enough: churners stay exposed to contact for the whole window and early buyers
do not, so the rest would look too safe. Each remaining row is therefore weighted by the inverse of
its chance of escaping contact (Robins and Finkelstein, 2000).
"""

import numpy as np
import pandas as pd
from scipy import special

from churn_bandit.stats.arrays import Floats, Integers, Keys, column_major
from churn_bandit.stats.crossfit import fit_boosting

_STAGES = 4
_MAX_WEIGHT = 20.0
_MAX_FIT_ROWS = 100_000


def left_alone_weights(history: pd.DataFrame, matrix: Floats, customer: Keys, seed: int) -> Floats:
    """`days_to_contact` is null unless a contact came before the outcome was settled, which
    happened after `days_to_outcome`. Contacted rows get weight 0."""
    contact = history["days_to_contact"].to_numpy(dtype=float)
    is_left_alone = np.isnan(contact)
    if is_left_alone.all():
        return np.ones(len(history))

    row, is_contacted, context = _exposures(history, contact)
    exposures = np.column_stack([matrix[row], context])
    sample = np.random.default_rng(seed).random(len(row)) < _MAX_FIT_ROWS / len(row)
    if is_contacted[sample].min() == is_contacted[sample].max():
        return is_left_alone.astype(float)

    model = fit_boosting(
        exposures[sample], is_contacted[sample], customer[row][sample], seed, learning_rate=0.2
    )
    hazard = model.predict_proba(column_major(exposures))[:, 1]
    log_escape = np.bincount(row, np.log1p(-hazard.clip(max=0.999)), minlength=len(history))
    return np.where(is_left_alone, np.minimum(np.exp(-log_escape), _MAX_WEIGHT), 0.0)


def _exposures(history: pd.DataFrame, contact: Floats) -> tuple[Integers, Integers, Floats]:
    """Split each date's contacts into a few stages; list who was still exposed at each."""
    outcome = history["days_to_outcome"].to_numpy(dtype=float)
    exposed_rows, contacted, contexts = [], [], []
    for rows in history.groupby("reference_date", dropna=False).indices.values():
        days = contact[rows]
        if np.isnan(days).all():
            continue
        cuts = np.nanquantile(days, np.arange(1, _STAGES) / _STAGES, method="lower")
        stages = np.where(np.isnan(days), np.inf, np.searchsorted(cuts, days))
        for stage in np.unique(stages[np.isfinite(stages)]):
            is_hit = stages == stage
            day = np.median(days[is_hit])
            is_exposed = is_hit | ((stages > stage) & (outcome[rows] >= day))
            rate = special.logit(is_hit[is_exposed].mean().clip(max=0.999))
            exposed_rows.append(rows[is_exposed])
            contacted.append(is_hit[is_exposed])
            contexts.append(np.tile([day, rate], (is_exposed.sum(), 1)))
    return (
        np.concatenate(exposed_rows),
        np.concatenate(contacted).astype(np.intp),
        np.vstack(contexts),
    )
