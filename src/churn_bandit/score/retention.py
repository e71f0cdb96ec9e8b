"""One chance of staying untreated, for the risk scores and the posteriors alike."""

import pandas as pd


def untreated_retention(churn_probability: pd.Series, uplift: pd.Series) -> pd.Series:
    """The complement of the risk, moved only where an uplift would carry it past 0 or 1.

    Both are indexed by customer, and `uplift` has a row for each treatment.
    """
    by_customer = uplift.groupby(level=0)
    return (1 - churn_probability).clip(-by_customer.min(), 1 - by_customer.max())
