"""Reads training tables in an order that depends on their contents alone."""

from collections.abc import Sequence

import pandas as pd

from churn_bandit.decisions import Decisions
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import Relation, feature_names, read


def read_history(relation: Relation) -> pd.DataFrame:
    frame = read(relation)
    keys = ["customer_id", "reference_date"]
    if frame.duplicated(keys).any():  # Only a prepared table can repeat them.
        keys += sorted(set(frame.columns) - set(keys))
    return frame.sort_values(keys, ignore_index=True)


def to_decisions(history: pd.DataFrame, run: Run, treatments: Sequence[str] = ()) -> Decisions:
    return Decisions.from_frame(history, feature_names(history), treatments, run.control_treatment)
