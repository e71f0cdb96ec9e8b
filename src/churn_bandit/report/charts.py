"""The report's pictures. Each is small enough to read on a phone."""

import base64
import io
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.typing import RcKeyType

BLUE, ORANGE, GREEN, GREY = "#1d5fa8", "#d9741a", "#2a8a5c", "#8a929c"
_POLICIES = {
    "churn_bandit": BLUE,
    "churn risk": ORANGE,
    "best single treatment": GREEN,
    "random": GREY,
}
DRIFTED = 0.25
_TOP_SHARE = 0.2
_WHOLE = "{x:,.0f}"
_STYLE: dict[RcKeyType, object] = {
    "font.size": 10,
    "font.family": "sans-serif",
    "svg.hashsalt": "churn_bandit",
    "text.parse_math": False,  # A treatment called "$5 or $10" stays text.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@dataclass(frozen=True)
class Chart:
    title: str
    source: str


def drawn(
    title: str, draw: Callable[[Axes, pd.DataFrame], None], rows: pd.DataFrame
) -> list[Chart]:
    """One chart, or none without rows."""
    if rows.empty:
        return []
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.4, 3.4), layout="constrained")
        axes = figure.subplots()
        draw(axes, rows)
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=2)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    encoded = base64.b64encode(image.getvalue()).decode()
    return [Chart(title, f"data:image/svg+xml;base64,{encoded}")]


def _numbers(rows: pd.DataFrame, *columns: str) -> np.ndarray:
    return rows[list(columns)].to_numpy(dtype=float).T


def _band(
    axes: Axes,
    x: np.ndarray,
    rows: pd.DataFrame,
    name: str,
    label: str | None,
    colour: str,
    from_zero: bool = True,
) -> None:
    lines = np.vstack([x, _numbers(rows, name, f"{name}_lower", f"{name}_upper")])
    x, middle, lower, upper = np.pad(lines, ((0, 0), (int(from_zero), 0)))
    axes.plot(x, middle, color=colour, label=label, linewidth=2)
    if colour in (BLUE, ORANGE):
        axes.fill_between(x, lower, upper, color=colour, alpha=0.13, linewidth=0)


def _whiskers(rows: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    middle, lower, upper = _numbers(rows, name, f"{name}_lower", f"{name}_upper")
    return middle, np.abs([middle - lower, upper - middle])


def _label_rows(axes: Axes, names: pd.Series) -> np.ndarray:
    """The chart grows to fit them."""
    labels = [textwrap.fill(str(name), 26, max_lines=5) for name in names]
    lines = max(label.count("\n") + 1 for label in labels)
    cast(Figure, axes.figure).set_figheight(max(2.6, 1 + len(labels) * (0.12 + 0.15 * lines)))
    places = -np.arange(len(names))
    axes.set_yticks(places, labels, fontsize=9)
    axes.set_ylim(-len(names) + 0.5, 0.5)
    axes.axvline(0, color=GREY, linewidth=0.8)
    return places


def _date_axis(axes: Axes, rows: pd.DataFrame) -> pd.Series:
    locator = AutoDateLocator(minticks=2, maxticks=7)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return pd.to_datetime(rows["reference_date"])


def _estimates(
    axes: Axes, rows: pd.DataFrame, by: str, name: str, label: str | None = None
) -> np.ndarray:
    """A point and its interval for each row, in points."""
    places, (middle, whiskers) = _label_rows(axes, rows[by]), _whiskers(rows, name)
    axes.errorbar(100 * middle, places, xerr=100 * whiskers, fmt="o", color=BLUE, label=label)
    return places


def profit_by_budget(axes: Axes, values: pd.DataFrame) -> None:
    for policy, colour in _POLICIES.items():
        rows = values[values["policy"] == policy].sort_values("budget")
        _band(axes, rows["budget"].to_numpy(), rows, "net_profit", policy, colour)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.axvline(
        values.loc[values["budget_multiple"] == 1, "budget"].iloc[0], color=GREY, linestyle=":"
    )
    axes.set(xlabel="budget (dotted: this round)", ylabel="net profit a round")
    axes.locator_params(axis="x", nbins=5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_WHOLE)


def gain_curve(axes: Axes, curves: pd.DataFrame) -> None:
    for ranking, colour in (("uplift", BLUE), ("churn risk", ORANGE)):
        rows = curves[curves["ranking"] == ranking].sort_values("decile")
        _band(axes, rows["targeted_share"].to_numpy(), rows, "gain", f"by {ranking}", colour)
    axes.plot(
        [0, 1], [0, rows["random_gain"].iloc[-1]], color=GREY, linestyle="--", label="at random"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(lambda value, _: f"{1000 * value:.3g}")
    axes.set(xlabel="customers treated", ylabel="saved per 1,000 customers")


def deciles(axes: Axes, curves: pd.DataFrame) -> None:
    rows = curves[curves["ranking"] == "uplift"].sort_values("decile")
    middle, whiskers = _whiskers(rows, "observed_uplift")
    axes.errorbar(
        rows["decile"], 100 * middle, 100 * whiskers, fmt="o", color=BLUE, label="observed"
    )
    axes.plot(rows["decile"], 100 * rows["predicted_uplift"], color=GREY, label="predicted")
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="decile of predicted uplift", ylabel="uplift, points", xticks=range(1, 11))


def reached(axes: Axes, pickup: pd.DataFrame) -> None:
    """How many of one type of customer are in the top of each ranking."""

    def in_top(rows: pd.DataFrame) -> float:
        curve = _numbers(rows.sort_values("decile"), "targeted_share", "of_everyone")
        return float(np.interp(_TOP_SHARE, *np.pad(curve, ((0, 0), (1, 0)))) / _TOP_SHARE)

    shares = pickup.groupby(["treatment", "ranking"]).apply(in_top).unstack()
    shares = shares.loc[pickup["treatment"].unique()]
    places = _label_rows(axes, shares.index.to_series())
    for ranking, colour, shift in (("uplift", BLUE, 0.18), ("churn risk", ORANGE, -0.18)):
        axes.barh(places + shift, 100 * shares[ranking], 0.34, color=colour, label=f"by {ranking}")
    axes.set_xlim(0, max(100 * shares.max(axis=None), 1) * 1.05)
    axes.set_xlabel(f"per 100 treated, in the top {_TOP_SHARE:.0%}")


def effects(axes: Axes, rows: pd.DataFrame) -> None:
    places = _estimates(axes, rows, "treatment", "effect", "corrected for targeting")
    [naive] = _numbers(rows, "naive_difference")
    axes.plot(100 * naive, places, "x", color=ORANGE, label="naive difference")
    axes.set_xlabel("points of retention")


def segments(axes: Axes, rows: pd.DataFrame) -> None:
    rows = rows.sort_values("effect", ascending=False)
    names = [f"{row.segment} ({row.customer_share:.0%})" for row in rows.itertuples()]
    _estimates(axes, rows.assign(name=names), "name", "effect")
    axes.set_xlabel("points of retention")


def drivers(axes: Axes, rows: pd.DataFrame) -> None:
    _estimates(axes, rows.sort_values("distinct_rank"), "high_side", "effect_gap")
    axes.set_xlabel("points more than for the rest")


def calibration(axes: Axes, diagnostics: pd.DataFrame) -> None:
    wide = diagnostics.pivot(index=["treatment", "subject"], columns="metric", values="value")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--")
    axes.plot(
        *_numbers(wide, "calibration_predicted", "calibration_observed"),
        "o",
        color=BLUE,
        markersize=4,
    )
    axes.set(xlabel="estimated chance of an arm", ylabel="share who got it")


def overlap(axes: Axes, rows: pd.DataFrame) -> None:
    axes.barh(_label_rows(axes, rows["treatment"]), rows["overlap_share"], color=BLUE, height=0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), xlabel="of past decisions")


def balance(axes: Axes, diagnostics: pd.DataFrame) -> None:
    worst = diagnostics["value"].abs().groupby([diagnostics["label"], diagnostics["metric"]]).max()
    wide = worst.unstack().nlargest(8, "balance_before")
    places = _label_rows(axes, wide.index.to_series())
    axes.plot(wide["balance_before"], places, "x", color=ORANGE, label="before weighting")
    axes.plot(wide["balance_after"], places, "o", color=BLUE, label="after")
    axes.set_xlabel("gap, standard deviations")


def rounds(axes: Axes, results: pd.DataFrame) -> None:
    dates = _date_axis(axes, results)
    axes.errorbar(dates, *_whiskers(results, "net_profit"), fmt="o", color=BLUE, label="measured")
    axes.plot(
        dates, *_numbers(results, "predicted_net_profit"), "x", color=ORANGE, label="forecast"
    )
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.yaxis.set_major_formatter(_WHOLE)
    axes.set_ylabel("net profit")


def mix(axes: Axes, delivery: pd.DataFrame) -> None:
    issued = delivery.pivot(index="reference_date", columns="treatment", values="issued").fillna(0)
    dates, below = _date_axis(axes, issued.reset_index()), issued.cumsum(axis=1) - issued
    days = dates.diff().dt.days.fillna(30).min()
    for index, (name, counts) in enumerate(issued.items()):
        hatch = "//" * (index // 10)  # There are ten colours.
        label = textwrap.fill(str(name), 22)
        axes.bar(dates, counts, 0.8 * days, bottom=below[name], hatch=hatch, label=label)
    cast(Figure, axes.figure).set_figheight(3.2 + 0.1 * len(issued.columns))
    axes.yaxis.set_major_formatter(_WHOLE)
    axes.set_ylabel("customers")


def persistence(axes: Axes, windows: pd.DataFrame) -> None:
    axes.errorbar(
        windows["window_number"],
        *_whiskers(windows, "share"),
        fmt="o",
        color=BLUE,
        label="measured",
    )
    axes.plot(windows["window_number"], windows["share_used"], "x", color=ORANGE, label="used")
    axes.axhline(1, color=GREY, linewidth=0.8)
    axes.set_xticks(windows["window_number"])
    axes.set(xlabel="window since the contact", ylabel="spend, relative to other stayers")


def churn_rate(axes: Axes, rates: pd.DataFrame) -> None:
    dates = _date_axis(axes, rates)
    middle, whiskers = _whiskers(rates, "churn_rate")
    axes.errorbar(dates, middle, whiskers, fmt="o-", color=BLUE, markersize=3)
    if (rates["deliberate_rate"] < rates["churn_rate"] - 1e-9).any():
        for kind, colour in (("deliberate", ORANGE), ("incidental", GREEN), ("involuntary", GREY)):
            axes.plot(dates, rates[f"{kind}_rate"], color=colour, label=kind)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(ylim=(0, None), ylabel="churned in the next window")


def drift(axes: Axes, rows: pd.DataFrame) -> None:
    axes.barh(_label_rows(axes, rows["label"]), rows["stability_index"], color=BLUE, height=0.6)
    axes.axvline(DRIFTED, color=ORANGE, linestyle=":")
    axes.set_xlabel("stability index")
