"""Two checks on a real trial, where no individual truth is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import public_data
from benchmarks.uplift.methods import Estimate, Task

TREATMENTS = ["t01", "t02"]


def _differences(rows: pd.DataFrame) -> np.ndarray:
    rates = rows.groupby("treatment")["retained"].mean()
    return (rates[TREATMENTS] - rates["control"]).to_numpy()


class HeldOut:
    """Fit on half the trial; measure the effect in the 30% of the rest that a method ranks top."""

    def __init__(self, data: Path, seed: int) -> None:
        trial = public_data.hillstrom(data)
        past = trial.sample(frac=0.5, random_state=seed)
        self.rest = trial.drop(past.index).sample(frac=1, random_state=seed).reset_index(drop=True)
        self.task = Task(past, self.rest[public_data.HILLSTROM_FEATURES], seed)

    def score(self, estimate: Estimate) -> dict[str, float]:
        tops = np.argsort(-estimate.mean, axis=0, kind="stable")[: int(0.3 * len(self.rest))].T
        return {
            f"top_effect_{name}": _differences(self.rest.iloc[top])[index]
            for index, (name, top) in enumerate(zip(TREATMENTS, tops, strict=True))
        }


class Observational:
    """Keep e-mailed rows mostly among unlikely visitors, and controls mostly among likely ones."""

    def __init__(self, data: Path, seed: int) -> None:
        self.trial = trial = public_data.hillstrom(data)
        likely = (
            (6 - trial["recency"]) / 3.5 + np.log(trial["history"] / 150) + 1 - 2 * trial["newbie"]
        )
        keep = 0.1 + 0.8 / (1 + np.exp(np.where(trial["treatment"] == "control", -1, 1) * likely))
        past = trial[np.random.default_rng(seed).random(len(trial)) < keep]
        self.task = Task(past, trial[public_data.HILLSTROM_FEATURES], seed)

    def score(self, estimate: Estimate) -> dict[str, float]:
        effects = {
            "effect": estimate.mean.mean(axis=0),
            "naive": _differences(self.task.past),
            "trial": _differences(self.trial),
        }
        return {
            f"{kind}_{name}": values[index]
            for kind, values in effects.items()
            for index, name in enumerate(TREATMENTS)
        }
