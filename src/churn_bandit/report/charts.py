"""The report's pictures. Each is small enough to read on a phone."""

import base64
import io
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

BLUE, ORANGE, GREEN, GREY = "#1d5fa8", "#d9741a", "#2a8a5c", "#8a929c"
_POLICIES = {
    "churn_bandit": BLUE,
    "churn risk": ORANGE,
    "best single treatment": GREEN,
    "random": GREY,
}
_TYPES = {"persuadable": BLUE, "sure thing": GREEN, "lost cause": GREY, "sleeping dog": ORANGE}
_STYLE = {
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


def chart(title: str, draw: Callable[[Axes, pd.DataFrame], None], rows: pd.DataFrame) -> Chart:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.4, 3.4), layout="constrained")
        axes = figure.subplots()
        draw(axes, rows)
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=2)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return Chart(title, "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode())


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
    lines = 4 if len(names) < 6 else 2 if len(names) < 14 else 1
    labels = [textwrap.fill(str(name).replace("_", " "), 26, max_lines=lines) for name in names]
    places = -np.arange(len(names))
    axes.set_yticks(places, labels, fontsize=9 if len(names) < 14 else 6)
    axes.set_ylim(-len(names) + 0.5, 0.5)
    axes.axvline(0, color=GREY, linewidth=0.8)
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
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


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


def type_pickup(axes: Axes, pickup: pd.DataFrame) -> None:
    for (kind, ranking), rows in pickup.sort_values("decile").groupby(["customer_type", "ranking"]):
        is_uplift = ranking == "uplift"
        x, y = np.pad(_numbers(rows, "targeted_share", "share_reached"), ((0, 0), (1, 0)))
        axes.plot(
            x, y, "-" if is_uplift else ":", color=_TYPES[kind], label=kind if is_uplift else None
        )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="customers treated", ylabel="share of the type reached")


def effects(axes: Axes, rows: pd.DataFrame) -> None:
    places = _label_rows(axes, rows["segment" if "segment" in rows else "treatment"])
    middle, whiskers = _whiskers(rows, "effect")
    has_naive = "naive_difference" in rows
    label = "corrected for targeting" if has_naive else None
    axes.errorbar(100 * middle, places, xerr=100 * whiskers, fmt="o", color=BLUE, label=label)
    if has_naive:
        axes.plot(
            100 * _numbers(rows, "naive_difference")[0],
            places,
            "x",
            color=ORANGE,
            label="naive difference",
        )
    axes.set_xlabel("points of retention")


def drivers(axes: Axes, rows: pd.DataFrame) -> None:
    rows = rows.nlargest(6, "importance")
    axes.barh(_label_rows(axes, rows["feature"]), 100 * rows["importance"], color=BLUE, height=0.6)
    axes.set_xlabel("points of uplift moved")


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
    worst = (
        diagnostics["value"].abs().groupby([diagnostics["subject"], diagnostics["metric"]]).max()
    )
    wide = worst.unstack().nlargest(8, "balance_before")
    places = _label_rows(axes, wide.index.to_series())
    axes.plot(wide["balance_before"], places, "x", color=ORANGE, label="before weighting")
    axes.plot(wide["balance_after"], places, "o", color=BLUE, label="after")
    axes.set_xlabel("gap, standard deviations")


def rounds(axes: Axes, results: pd.DataFrame) -> None:
    middle, whiskers = _whiskers(results, "net_profit")
    axes.errorbar(
        results["reference_date"],
        middle,
        whiskers,
        fmt="o",
        color=BLUE,
        label="measured",
    )
    axes.plot(
        results["reference_date"],
        results["predicted_net_profit"],
        "x",
        color=ORANGE,
        label="predicted",
    )
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.tick_params(axis="x", rotation=45)
    axes.set_ylabel("net profit")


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
    dates = pd.to_datetime(rates["reference_date"])
    middle, whiskers = _whiskers(rates, "churn_rate")
    axes.errorbar(dates, middle, whiskers, fmt="o-", color=BLUE, markersize=3)
    if (rates["deliberate_rate"] < rates["churn_rate"] - 1e-9).any():
        for kind, colour in (("deliberate", ORANGE), ("incidental", GREEN), ("involuntary", GREY)):
            axes.plot(dates, rates[f"{kind}_rate"], color=colour, label=kind)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(axis="x", rotation=45)
    axes.set(ylim=(0, None), ylabel="churned in the next window")


def drift(axes: Axes, rows: pd.DataFrame) -> None:
    rows = rows.nlargest(6, "stability_index")
    axes.barh(_label_rows(axes, rows["feature"]), rows["stability_index"], color=BLUE, height=0.6)
    axes.axvline(0.25, color=ORANGE, linestyle=":")
    axes.set_xlabel("stability index")
