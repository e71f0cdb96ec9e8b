"""What keeping a customer is worth."""

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.train.value import ValueFit
from churn_bandit.warehouse.settings import Settings


def discounts(windows: int, settings: Settings) -> Floats:
    return np.asarray(
        (1 + settings.annual_discount) ** (-settings.window_years * np.arange(windows))
    )


def lifetime_values(
    customers: pd.DataFrame, fit: ValueFit, persistence: pd.DataFrame, settings: Settings
) -> pd.DataFrame:
    """Take the user's own `lifetime_value`, else margin on future revenue, else the default."""
    if fit.spend is None:
        window_revenue = customers["window_revenue"].to_numpy(float)
        revenue = np.outer(window_revenue.clip(min=0), fit.retention ** np.arange(fit.windows))
    else:
        of_a_stayer = fit.spend.predict(customers, fit.windows)
        window_revenue, revenue = (
            of_a_stayer[:, 0],
            of_a_stayer * persistence["share_used"].to_numpy(),
        )
    margin = np.nan if settings.margin_rate is None else settings.margin_rate
    sources = pd.DataFrame(
        {
            "supplied": customers["lifetime_value"],
            "margin": margin * (revenue * discounts(fit.windows, settings)).sum(axis=1),
            "default": settings.default_value,
        },
        dtype=float,
    )
    return pd.DataFrame(
        {
            "lifetime_value": sources.bfill(axis=1).iloc[:, 0],
            "value_source": sources.notna().idxmax(axis=1).where(sources.notna().any(axis=1)),
            "window_revenue": window_revenue,
        }
    )
