"""Summarises the uplift benchmark's results."""

import pandas as pd

from benchmarks.tables import print_markdown
from benchmarks.uplift.methods import OURS


def print_tables(results: pd.DataFrame) -> None:
    if OURS not in set(results["method"]) or results["method"].nunique() < 2:
        return
    simulated = results.dropna(subset="root_pehe")
    means = simulated.groupby(["campaign", "method"]).mean(numeric_only=True)
    ours = means.xs(OURS, level="method")
    has_effect, is_ordinary = ours["has_effect"] > 0, ours["is_ordinary"] > 0.5

    # Each peer is compared on the seeds that it ran.
    errors = simulated.pivot(index=["campaign", "seed"], columns="method", values="root_pehe")
    peers = errors.drop(columns=OURS)
    paired = peers.notna().mul(errors[OURS], axis=0).where(peers.notna())
    ratios = paired.groupby("campaign").mean() / peers.groupby("campaign").mean()
    profit = means["profit_share"].unstack()
    accuracy = pd.DataFrame(
        {
            "ordinary signal": is_ordinary.map({True: "yes", False: ""}),
            "root PEHE, points": 100 * ours["root_pehe"],
            "best peer": ratios.idxmax(axis=1),
            "ratio to it": ratios.max(axis=1),
            "share of oracle's profit": profit[OURS],
            "best peer's share": profit.drop(columns=OURS).max(axis=1),
        }
    )
    print_markdown("Accuracy", accuracy)
    print(
        f"\nMean ratio where there is an effect: {accuracy['ratio to it'][has_effect].mean():.3f}"
    )
    shares = profit.loc[is_ordinary[is_ordinary].index].mean().sort_values(ascending=False)
    print_markdown("Profit on ordinary campaigns", shares.to_frame("share of oracle's profit"), 3)

    intervals = means[["coverage", "width"]].dropna().mul([1, 100]).unstack().swaplevel(axis=1)
    intervals = intervals.sort_index(axis=1)
    intervals.columns = [" ".join(column) for column in intervals.columns]
    intervals.loc["mean, with an effect"] = intervals[has_effect].mean()
    print_markdown("90% intervals (width in points)", intervals)

    real = results[results["root_pehe"].isna()].filter(regex="^method$|_t0")
    print_markdown("Hillstrom, in points", 100 * real.groupby("method").mean(), 1)
