"""Rounds with planted effects, as rows of `churn_round_outcomes`."""

import numpy as np
import pandas as pd

from churn_bandit.evidence.realised import realised_results


def results_of(rows, batches=3):
    parts = [own for _, own in rows.groupby(pd.factorize(rows["customer_id"])[0] % batches)]
    return realised_results(lambda work: list(map(work, parts)))


def played(seed, rows=6000, effect=0.1, date="2025-01-01", later_effect=0.0):
    """The risky are treated. A later round reaches every control who is not resting."""
    rng = np.random.default_rng(seed)
    untreated, value = rng.uniform(0.3, 0.9, rows), rng.lognormal(5, 0.4, rows)
    chance = np.interp(untreated, [0.5, 0.7], [0.95, 0.02])
    is_holdout = rng.random(rows) < 0.05
    is_treated = ~is_holdout & (rng.random(rows) < chance)
    is_resting = is_treated | (rng.random(rows) < chance / (1 - chance))
    later = later_effect * (~is_resting & ~is_holdout)
    retained = 1.0 * (rng.random(rows) < untreated + effect * is_treated + later)
    return pd.DataFrame(
        {
            "customer_id": np.arange(rows) + seed * rows,
            "reference_date": pd.Timestamp(date),
            "days_observed": 120,
            "is_overtaken": later_effect > 0,
            "is_holdout": is_holdout,
            "is_treated": is_treated,
            "is_carried_out": is_treated,
            "is_resting": is_resting,
            "programme_probability": chance,
            "retention_if_untreated": untreated**2,  # Believed, and wrong.
            "is_pilot": False,
            "expected_uplift": 0.2 * is_treated,
            "expected_cost": 2.0 * is_treated,
            "cost": 1.5 * is_treated,
            "lifetime_value": value,
            "window_revenue": value / 2,
            "retained": retained,
            "revenue": retained * value / 2,
            "true_value": effect * is_treated * value,
        }
    )
