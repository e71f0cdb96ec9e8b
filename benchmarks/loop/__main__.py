"""Plays every policy through every scenario, and prints the tables in docs/benchmarks.md."""

import argparse
import contextlib
import io
import itertools
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure

from benchmarks.loop.policies import ORACLE, OURS, POLICIES, play
from benchmarks.loop.scenarios import SCENARIOS
from benchmarks.tables import print_markdown

PLOTTED = ["subscriptions", "better offer added", "best offer stops"]


def played(scenario: str, policy: str, seed: int, folder: Path) -> pd.DataFrame:
    """A year takes minutes, so each is kept in `folder`, and an interrupted run can go on."""
    path = folder / f"{scenario}; {policy}; {seed}.parquet"
    if not path.exists():
        with contextlib.redirect_stdout(io.StringIO()):
            play(policy, SCENARIOS[scenario], seed).astype(float).to_parquet(path)
        print(path.stem, flush=True)
    rounds = pd.read_parquet(path).rename_axis("date").reset_index()
    return rounds.assign(scenario=scenario, policy=policy, seed=seed)


def print_profits(rounds: pd.DataFrame) -> None:
    for title, rows in (
        ("All rounds", rounds),
        ("Last four months", rounds[rounds["date"].dt.month > 8]),
    ):
        years = rows.groupby(["scenario", "policy", "seed"], sort=False)["true_profit"].sum()
        seeds = years.groupby(["scenario", "policy"], sort=False)
        for name, figures in (("true profit", seeds.mean()), ("standard error", seeds.sem())):
            print_markdown(f"{title}: {name}, in thousands", figures.unstack(sort=False) / 1000, 1)


def print_promises(rounds: pd.DataFrame) -> None:
    def judge(rows: pd.DataFrame) -> pd.Series:
        truth, promised = rows["true_profit"], rows.dropna(subset="promised_net_profit")
        judged = {
            "promised over true": promised["promised_net_profit"].sum()
            / promised["true_profit"].sum()
        }
        for name, kind in (("forecasts", "promised"), ("results", "reported")):
            lower, upper = (rows[f"{kind}_net_profit_{end}"] for end in ("lower", "upper"))
            judged[f"coverage of {name}"] = truth.between(lower, upper)[lower.notna()].mean()
        judged["width of a result, thousands"] = (upper - lower).mean() / 1000
        total = rows["total_net_profit_upper"] - rows["total_net_profit_lower"]
        judged["width of the year's total, thousands"] = total.mean() / 1000
        judged["rounds that lost more than their allowance"] = (
            truth < -rows["learning_allowance"].fillna(0)  # A pilot has none.
        ).sum()
        return pd.Series(judged)

    print_markdown("Promises", rounds.groupby("scenario", sort=False).apply(judge))


def plot(rounds: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    for axes, scenario in zip(figure.subplots(1, len(PLOTTED)), PLOTTED, strict=True):
        for policy, rows in rounds[rounds["scenario"] == scenario].groupby("policy", sort=False):
            profit = rows.groupby(rows["date"].dt.month)["true_profit"].mean()
            axes.plot(profit, label=policy, linewidth=3 if policy == OURS else 1.3)
        axes.set(title=scenario, xlabel="round")
    figure.axes[0].set_ylabel("true profit (simulated)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--policies", nargs="+", choices=POLICIES, default=POLICIES)
    parser.add_argument("--kept", type=Path, default=Path("target/bench-loop"))
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    options.kept.mkdir(parents=True, exist_ok=True)
    games = itertools.product(options.seeds, options.scenarios, options.policies)
    rounds = pd.concat(
        Parallel(options.jobs)(
            delayed(played)(scenario, policy, seed, options.kept.resolve())
            for seed, scenario, policy in games
            # Weekly rounds are there to be compared with our own monthly ones.
            if SCENARIOS[scenario].rounds == 12 or policy in (OURS, ORACLE)
        )
    )
    print_profits(rounds)
    if OURS in options.policies:
        print_promises(rounds[rounds["policy"] == OURS])
    if options.plot:
        plot(rounds, options.plot)


if __name__ == "__main__":
    main()
