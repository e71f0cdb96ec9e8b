"""Reads training tables in an order that depends on their contents alone."""

from collections.abc import Sequence

import pandas as pd

from churn_bandit.decisions import Decisions
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import Relation, feature_names, read

_MIN_OUTCOMES = 10


def read_history(relation: Relation) -> pd.DataFrame:
    frame = read(relation)
    keys = ["customer_id", "reference_date"]
    if frame.duplicated(keys).any():  # Only a prepared table can repeat them.
        keys += sorted(set(frame.columns) - set(keys))
    return frame.sort_values(keys, ignore_index=True)


def to_decisions(history: pd.DataFrame, run: Run, treatments: Sequence[str] = ()) -> Decisions:
    return Decisions.from_frame(history, feature_names(history), treatments, run.control_treatment)


def can_compare(history: pd.DataFrame, run: Run) -> bool:
    """Whether there is anything to learn: treated and controls, who both stayed and left."""
    is_control = history["treatment"] == run.control_treatment
    outcomes = history["retained"].value_counts()
    return is_control.nunique() == 2 and len(outcomes) == 2 and outcomes.min() >= _MIN_OUTCOMES
