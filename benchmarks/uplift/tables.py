"""Summarises the uplift benchmark's results."""

import pandas as pd

from benchmarks.tables import print_markdown
from benchmarks.uplift.methods import OURS


def print_tables(results: pd.DataFrame) -> None:
    simulated = results.dropna(subset="root_pehe")
    if OURS not in set(simulated["method"]):
        return
    means = simulated.groupby(["campaign", "method"]).mean(numeric_only=True)
    _print_intervals(means)
    if simulated["method"].nunique() > 1:
        _print_accuracy(means)
    if not (real := results[results["root_pehe"].isna()].filter(regex="^method$|_t0")).empty:
        print_markdown("Hillstrom, in points", 100 * real.groupby("method").mean(), 1)


def _print_intervals(means: pd.DataFrame) -> None:
    ours, peers = means.xs(OURS, level="method"), means.drop(index=OURS, level="method")
    table = pd.DataFrame(
        {
            "root PEHE": 100 * ours["root_pehe"],
            "coverage": ours["coverage"],
            "sd over error": ours["root_variance"] / ours["root_pehe"],
            "width": 100 * ours["width"],
            "score": 100 * ours["interval_score"],
        }
    )
    for peer, rows in peers.dropna(subset="coverage").groupby("method"):
        table[f"{peer} coverage"] = rows["coverage"].droplevel("method")
        table[f"{peer} score"] = 100 * rows["interval_score"].droplevel("method")
    print_markdown("90% intervals, in points", table)


def _print_accuracy(means: pd.DataFrame) -> None:
    ours = means.xs(OURS, level="method")
    has_effect, is_ordinary = ours["has_effect"] > 0, ours["is_ordinary"] > 0.5
    peers = means["root_pehe"].unstack().drop(columns=OURS)
    profit = means["profit_share"].unstack()
    accuracy = pd.DataFrame(
        {
            "ordinary signal": is_ordinary.map({True: "yes", False: ""}),
            "best peer": peers.idxmin(axis=1),
            "its root PEHE": 100 * peers.min(axis=1),
            "ratio to it": ours["root_pehe"] / peers.min(axis=1),
            "share of oracle's profit": profit[OURS],
            "best peer's share": profit.drop(columns=OURS).max(axis=1),
        }
    )
    print_markdown("Accuracy", accuracy.rename_axis("campaign"))
    ratio = accuracy["ratio to it"][has_effect]
    by_source = ratio.groupby(lambda name: "ACIC" if name.startswith("acic") else "others").mean()
    by_source["all"] = ratio.mean()
    print_markdown("Where there is an effect", by_source.to_frame("mean ratio"), 3)
    shares = profit.loc[is_ordinary[is_ordinary].index].mean().sort_values(ascending=False)
    print_markdown("Profit on ordinary campaigns", shares.to_frame("share of oracle's profit"), 3)
