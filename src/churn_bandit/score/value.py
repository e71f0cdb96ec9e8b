"""What a customer who stays is worth."""

import numpy as np
import pandas as pd

from churn_bandit.warehouse.settings import Settings

HORIZON_YEARS = 3


def lifetime_multiple(retention: float, window_years: float, annual_discount: float) -> float:
    """Discounted windows of margin from a customer who stays through the coming window.

    That window counts in full; each later one needs the customer to stay again.
    """
    windows = np.arange(max(1, int(HORIZON_YEARS / window_years + 1e-9)))
    return float(((retention / (1 + annual_discount) ** window_years) ** windows).sum())


def lifetime_values(customers: pd.DataFrame, retention: float, settings: Settings) -> pd.DataFrame:
    """Take the user's own `lifetime_value`, else margin on `window_revenue`, else the default."""
    multiple = lifetime_multiple(retention, settings.window_years, settings.annual_discount)
    margin = np.nan if settings.margin_rate is None else settings.margin_rate
    sources = pd.DataFrame(
        {
            "supplied": customers["lifetime_value"],
            "margin": customers["window_revenue"].clip(lower=0) * margin * multiple,
            "default": settings.default_value,
        },
        dtype=float,
    )
    return pd.DataFrame(
        {
            "lifetime_value": sources.bfill(axis=1).iloc[:, 0],
            "value_source": sources.notna().idxmax(axis=1).where(sources.notna().any(axis=1)),
        }
    )
