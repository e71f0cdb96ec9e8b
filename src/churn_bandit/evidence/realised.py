"""What each issued round really changed: those it treated, against look-alikes left alone by lot.

The look-alikes are the round's own controls and the holdout, weighted by their odds of having been
treated. What was expected of each customer beforehand is taken off first, which removes noise and
adds no bias (Robins, Rotnitzky and Zhao, 1994).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from churn_bandit.stats.arrays import Floats
from churn_bandit.stats.intervals import interval

_MIN_COMPARED = 10  # As an effective sample size.
_LEAST_CHANCE = 0.02
_SUMMED = ["customers_treated", "cost", "revenue"]
_PREDICTED = ["predicted_customers_saved", "predicted_net_profit"]
_EFFECTS = ["customers_saved", "value_saved", "extra_revenue"]
_TOTAL, _PLANNED = "total", "planned"
_TOO_FEW = "too few comparable customers to tell"
_NO_OUTCOMES = "its outcomes are missing, or the data does not cover its window and the one before"

Sums = dict[str, Any]
# Calls a function on every batch of `churn_round_outcomes`. No customer is split between batches.
Each = Callable[[Callable[[pd.DataFrame], dict[Any, Sums]]], list[dict[Any, Sums]]]


def realised_results(each: Each) -> pd.DataFrame:
    """One row per round, then their total. Only sums leave a batch, so there are three passes."""
    counts = _added(each(lambda rows: {date: _counts(own) for date, own in _rounds(rows)}))
    if not counts:
        return pd.DataFrame({"is_total": pd.Series(dtype=bool)})
    held_out = {date: own["held_out"] / max(own["in_programme"], 1) for date, own in counts.items()}
    moments = _added(
        each(lambda rows: {date: _moments(own, held_out[date]) for date, own in _rounds(rows)})
    )
    comparisons = {
        date: _Comparison(held_out[date], own)
        for date, own in moments.items()
        if own["known_treated"] and own["known_others"] ** 2 > _MIN_COMPARED * own["squared_others"]
    }
    rows = {date: _described(counts[date]) | {"reference_date": date} for date in sorted(counts)}
    planned = [date for date in comparisons if not rows[date]["is_pilot"]]
    effects = _added(each(partial(_effects, comparisons, planned)))

    for date, row in rows.items():
        unclear = {"note": _TOO_FEW if moments[date]["rows"] else _NO_OUTCOMES}
        row |= _estimates(effects[date], row["cost"]) if date in effects else unclear
    results = pd.DataFrame(rows.values()).assign(is_total=False)
    if not effects:
        return results
    measured = results.dropna(subset="net_profit")
    total = {**measured[_SUMMED].sum(min_count=1), **measured[_PREDICTED].sum(skipna=False)}
    total |= _estimates(effects[_TOTAL], total["cost"])
    if planned:
        own = _estimates(effects[_PLANNED], sum(rows[date]["cost"] for date in planned))
        total |= {f"planned_{name}": own[name] for name in own if name.startswith("net_profit")}
    return pd.concat([results, pd.DataFrame([total]).assign(is_total=True)])


def _rounds(rows: pd.DataFrame) -> Iterable[tuple[Any, pd.DataFrame]]:
    return iter(rows.groupby("reference_date"))


def _added(batches: list[dict[Any, Sums]]) -> dict[Any, Sums]:
    added: dict[Any, Sums] = defaultdict(lambda: defaultdict(int))
    for batch in batches:
        for date, sums in batch.items():
            for name, value in sums.items():
                added[date][name] = added[date][name] + value
    return {date: dict(sums) for date, sums in added.items()}


def _counts(issued: pd.DataFrame) -> Sums:
    def sum_and_count(values: pd.Series) -> Floats:
        return np.array([values.sum(), values.count()], float)

    treated, is_holdout = issued[issued["is_carried_out"]], issued["is_holdout"]
    saves, in_programme = treated["expected_uplift"], issued["programme_probability"] > 0
    return {
        "days_observed": sum_and_count(issued["days_observed"]),
        "retention": sum_and_count(issued.loc[~is_holdout, "retained"]),
        "holdout_retention": sum_and_count(issued.loc[is_holdout, "retained"]),
        "revenue": sum_and_count(treated["revenue"]),
        "customers_treated": len(treated),
        "cost": issued.loc[issued["is_treated"], "cost"].sum(),
        "predicted_customers_saved": saves.sum(),
        "in_pilot": treated["is_pilot"].sum(),
        "predicted_net_profit": (
            saves * treated["lifetime_value"] - treated["expected_cost"]
        ).sum(),
        "in_programme": in_programme.sum(),
        "held_out": (in_programme & is_holdout).sum(),
    }


def _described(counts: Sums) -> Sums:
    means = {
        name: counts[name][0] / counts[name][1] if counts[name][1] else np.nan
        for name in ("days_observed", "retention", "holdout_retention")
    }
    revenue, known = counts["revenue"]
    is_pilot = bool(counts["in_pilot"])
    predicted = {name: np.nan if is_pilot else counts[name] for name in _PREDICTED}
    sums = {name: counts[name] for name in _SUMMED} | {"revenue": revenue if known else np.nan}
    return sums | predicted | means | {"is_pilot": is_pilot}


def _measured(issued: pd.DataFrame, held_out: float) -> pd.DataFrame:
    rows = issued.assign(weight=_weights(issued, held_out))
    return rows[(rows["weight"] != 0) & rows["retained"].notna()]


def _expectations(rows: pd.DataFrame) -> dict[str, Floats]:
    """By outcome, the columns from which it could be expected."""
    untreated, spend = rows[["retention_if_untreated", "window_revenue"]].to_numpy(float).T
    one = np.ones(len(rows))
    columns = {"retained": [one, untreated], "revenue": [one, spend, untreated * spend]}
    return {name: np.nan_to_num(np.column_stack(own)) for name, own in columns.items()}


def _moments(issued: pd.DataFrame, held_out: float) -> Sums:
    weight, rows = _weights(issued, held_out), _measured(issued, held_out)
    is_compared, untreated = ~rows["is_treated"].to_numpy(), rows["retention_if_untreated"]
    sums = {
        "treated": issued["is_treated"].sum(),
        "others": weight[~issued["is_treated"].to_numpy()].sum(),
        "known_treated": (~is_compared).sum(),
        "known_others": rows["weight"][is_compared].sum(),
        "squared_others": (rows["weight"][is_compared] ** 2).sum(),
        "rows": len(rows),
        "stayers": rows["retained"].sum(),
        "foreseen": untreated.sum(),
        "unforeseen": untreated.isna().sum(),
    }
    for name, design in _expectations(rows).items():
        compared = design[is_compared]
        sums[f"{name}_gram"] = compared.T @ compared
        sums[f"{name}_moment"] = compared.T @ rows[name].to_numpy(float, na_value=0)[is_compared]
    return sums


@dataclass(frozen=True)
class _Comparison:
    """One round's, from its `_moments`."""

    held_out: float
    sums: Sums

    def contributions(self, issued: pd.DataFrame) -> pd.DataFrame:
        """Per customer, the terms that add up to each effect."""
        rows, sums = _measured(issued, self.held_out), self.sums
        # Those whose outcome is unknown are taken to be like the others on their side.
        scales = (sums[side] / sums[f"known_{side}"] for side in ("treated", "others"))
        weight = rows["weight"] * np.where(rows["is_treated"], *scales)
        unexpected = {
            name: rows[name].to_numpy(float) - design @ self._coefficients(name)
            for name, design in _expectations(rows).items()
        }
        value, usual = (
            rows["lifetime_value"].fillna(0).clip(lower=0),
            sums["stayers"] / sums["rows"],
        )
        surprise = usual - (sums["foreseen"] + usual * sums["unforeseen"]) / sums["rows"]
        staying = rows["retention_if_untreated"].astype(float).fillna(usual) + surprise
        staying = staying.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        variance = weight**2 * staying * (1 - staying)
        return rows[["customer_id"]].assign(
            customers_saved=weight * unexpected["retained"],
            value_saved=weight * unexpected["retained"] * value,
            extra_revenue=weight * unexpected["revenue"],
            customers_saved_variance=variance,
            value_saved_variance=variance * value**2,
        )

    def _coefficients(self, outcome: str) -> Floats:
        gram, moment = self.sums[f"{outcome}_gram"], self.sums[f"{outcome}_moment"]
        scale = np.sqrt(gram.diagonal()).clip(min=1e-12)
        fitted = np.linalg.lstsq(gram / np.outer(scale, scale), moment / scale, rcond=1e-10)[0]
        return np.asarray(fitted / scale)


def _effects(
    comparisons: dict[Any, _Comparison], planned: list[Any], rows: pd.DataFrame
) -> dict[Any, Sums]:
    def summed(contributions: pd.DataFrame) -> Sums:
        by_customer = contributions.groupby("customer_id").sum()
        squares = (by_customer[_EFFECTS] ** 2).sum().add_suffix("_squared")
        totals = contributions.drop(columns="customer_id").sum(skipna=False)
        return {"customers": len(by_customer), **totals, **squares}

    by_round = {
        date: comparisons[date].contributions(own)
        for date, own in _rounds(rows)
        if date in comparisons
    }
    parts = {
        _TOTAL: list(by_round.values()),
        _PLANNED: [by_round[date] for date in planned if date in by_round],
    }
    totals = {name: pd.concat(own) for name, own in parts.items() if own}
    return {date: summed(own) for date, own in (by_round | totals).items()}


def _estimates(effects: Sums, cost: float) -> dict[str, float]:
    """Customers recur, so they are the unit that is independent."""
    correction, errors = effects["customers"] / max(effects["customers"] - 1, 1), {}
    estimates: dict[str, float] = {}
    for name in _EFFECTS:
        # If the few heavy comparisons all happen to stay, their own spread shows no error at all.
        variance = max(correction * effects[f"{name}_squared"], effects.get(f"{name}_variance", 0))
        errors[name] = np.sqrt(variance)
        estimates |= interval(name, effects[name], errors[name])
    return estimates | interval(
        "net_profit", estimates["value_saved"] - cost, errors["value_saved"]
    )


def _weights(issued: pd.DataFrame, held_out: float) -> Floats:
    """1 for the treated. For the rest, minus how many of them each stands for."""
    chance, is_holdout = (
        issued["programme_probability"].to_numpy(float),
        issued["is_holdout"].to_numpy(),
    )
    # Once a later round opens inside the window, only controls who were resting are still controls.
    is_overtaken = issued["is_overtaken"].to_numpy()
    as_control = np.where(is_overtaken, np.minimum(chance, 1 - chance), 1 - chance)
    odds = (1 - held_out) * chance / ((1 - held_out) * as_control + held_out).clip(min=1e-12)
    is_compared = is_holdout | issued["is_resting"].to_numpy() | ~is_overtaken
    return np.where(issued["is_treated"], 1, -odds * is_compared)
