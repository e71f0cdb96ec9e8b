"""What each issued round really changed: those it treated, against look-alikes left alone by lot.

The look-alikes are the round's own controls and the holdout, weighted by their odds of having been
treated. What was expected of each customer beforehand is taken off first, which removes noise and
adds no bias (Robins, Rotnitzky and Zhao, 1994).
"""

import numpy as np
import pandas as pd

from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.intervals import Clusters, interval

_MIN_COMPARED = 10  # As an effective sample size.
_LEAST_CHANCE = 0.02
_SUMMED = [
    "customers_treated",
    "cost",
    "revenue",
    "predicted_customers_saved",
    "predicted_net_profit",
]
_EFFECTS = ["customers_saved", "value_saved", "extra_revenue"]


def realised_results(outcomes: pd.DataFrame) -> pd.DataFrame:
    """One row per round, then their total. Takes the columns of `churn_round_outcomes`."""
    rows, measured = [], []
    for date, issued in outcomes.groupby("reference_date"):
        treated, known = issued[issued["is_carried_out"]], issued.dropna(subset="retained")
        saves = treated["expected_uplift"]
        row = {
            "reference_date": date,
            "days_observed": issued["days_observed"].max(),
            "customers_treated": len(treated),
            "retention": known.loc[~known["is_holdout"], "retained"].mean(),
            "holdout_retention": known.loc[known["is_holdout"], "retained"].mean(),
            "cost": issued.loc[issued["is_treated"], "cost"].sum(),
            "revenue": treated["revenue"].sum(min_count=1),
            "predicted_customers_saved": saves.sum(),
            "predicted_net_profit": (
                saves * treated["lifetime_value"] - treated["expected_cost"]
            ).sum(),
        }
        if (contributions := _contributions(issued)) is None:
            rows.append(row | {"note": "too few comparable customers to tell"})
        else:
            measured.append(contributions)
            rows.append(row | _estimates(contributions, row["cost"]))
    results = pd.DataFrame(rows).assign(is_total=False)
    if not measured:
        return results
    total = results.dropna(subset="net_profit")[_SUMMED].sum(min_count=1).to_dict()
    total |= _estimates(pd.concat(measured), total["cost"])
    return pd.concat([results, pd.DataFrame([total]).assign(is_total=True)])


def _estimates(contributions: pd.DataFrame, cost: float) -> dict[str, float]:
    clusters = Clusters(noise.hash_ids(contributions["customer_id"]))
    estimates: dict[str, float] = {}
    errors = {name: clusters.error(contributions[name].to_numpy()) for name in _EFFECTS}
    # If the few heavy comparisons all happen to stay, their own spread shows no error at all.
    for name, worth in (("customers_saved", 1), ("value_saved", contributions["value"])):
        errors[name] = max(errors[name], np.sqrt((contributions["variance"] * worth**2).sum()))
    for name in _EFFECTS:
        estimates |= interval(name, contributions[name].sum(skipna=False), errors[name])
    return estimates | interval(
        "net_profit", estimates["value_saved"] - cost, errors["value_saved"]
    )


def _contributions(issued: pd.DataFrame) -> pd.DataFrame | None:
    """Per customer, the terms that add up to each effect."""
    weight = pd.Series(_weights(issued), issued.index)
    rows = issued[(weight != 0) & issued["retained"].notna()]
    is_compared = ~rows["is_treated"].to_numpy()
    against = weight[rows.index][is_compared]
    if against.sum() ** 2 <= _MIN_COMPARED * (against**2).sum() or is_compared.all():
        return None
    # Those whose outcome is unknown are taken to be like the others on their side.
    known = weight[rows.index]
    weight = known * rows["is_treated"].map(
        weight.groupby(issued["is_treated"]).sum() / known.groupby(rows["is_treated"]).sum()
    )

    def unexpected(outcome: pd.Series, *expected: pd.Series) -> pd.Series:
        if outcome.isna().any():
            return outcome * np.nan
        design = np.column_stack(
            [np.ones(len(rows)), *(one.astype(float).fillna(0) for one in expected)]
        )
        fitted = np.linalg.lstsq(design[is_compared], outcome[is_compared].to_numpy(float))[0]
        return outcome - design @ fitted

    untreated, spend = rows["retention_if_untreated"].astype(float), rows["window_revenue"]
    saved = weight * unexpected(rows["retained"], untreated)
    value = rows["lifetime_value"].fillna(0).clip(lower=0)
    staying = untreated.fillna(rows["retained"].mean())
    staying = (staying + (rows["retained"] - staying).mean()).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return rows[["customer_id"]].assign(
        value=value,
        variance=weight**2 * staying * (1 - staying),
        customers_saved=saved,
        value_saved=saved * value,
        extra_revenue=weight * unexpected(rows["revenue"].astype(float), spend, untreated * spend),
    )


def _weights(issued: pd.DataFrame) -> Floats:
    """1 for the treated. For the rest, minus how many of them each stands for."""
    chance, is_holdout = (
        issued["programme_probability"].to_numpy(float),
        issued["is_holdout"].to_numpy(),
    )
    held_out = is_holdout[chance > 0].mean() if chance.any() else 0
    # Once a later round opens inside the window, only controls who were resting are still controls.
    is_overtaken = issued["is_overtaken"].to_numpy()
    as_control = np.where(is_overtaken, np.minimum(chance, 1 - chance), 1 - chance)
    odds = (1 - held_out) * chance / ((1 - held_out) * as_control + held_out).clip(min=1e-12)
    is_compared = is_holdout | issued["is_resting"].to_numpy() | ~is_overtaken
    return np.where(issued["is_treated"], 1, -odds * is_compared)
