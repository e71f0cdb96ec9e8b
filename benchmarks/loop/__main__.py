"""Plays every policy against the simulator, and plots true profit by round."""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from benchmarks.loop.policies import OURS, POLICIES, ROUNDS, fit, play
from benchmarks.loop.world import CHANGE_ROUND, SCENARIOS, World
from benchmarks.tables import print_markdown


def plot(profits: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    for axes, scenario in zip(figure.subplots(1, 3, sharey=True), SCENARIOS, strict=True):
        for policy, line in profits.loc[scenario].groupby("policy", sort=False).mean().iterrows():
            axes.plot(line, label=policy, linewidth=3 if policy == OURS else 1.3)
        if scenario != SCENARIOS[0]:
            axes.axvline(CHANGE_ROUND + 1, color="grey", linestyle=":")
        axes.set(title=scenario, xlabel="round")
    figure.axes[0].set_ylabel("true profit (simulated)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(3))
    parser.add_argument("--plot", type=Path, default=Path("docs/images/loop.png"))
    options = parser.parse_args()
    threadpool_limits(1)

    results = {}
    for seed in options.seeds:
        first_model = fit(World(SCENARIOS[0], seed).history(), seed)
        for scenario in SCENARIOS:
            for policy in POLICIES:
                results[scenario, policy, seed] = play(
                    policy, World(scenario, seed), first_model, seed
                )
                print(
                    seed, scenario, policy, *map(round, results[scenario, policy, seed]), flush=True
                )
    profits = pd.DataFrame(results, index=range(1, ROUNDS + 1)).T
    profits = profits.rename_axis(["scenario", "policy", "seed"])
    plot(profits, options.plot)
    late = profits.iloc[:, -4:].sum(axis=1).groupby(["scenario", "policy"]).mean().unstack()
    shares = late.div(late["oracle"], axis=0).loc[SCENARIOS, POLICIES[:-1]]
    print_markdown("Share of the oracle's profit in the last four rounds", shares)


if __name__ == "__main__":
    main()
