"""The settings in force, already checked by the dbt project."""

import json
from dataclasses import dataclass, fields
from typing import Literal, Self

import pandas as pd

from churn_bandit import __version__
from churn_bandit.errors import ChurnError
from churn_bandit.steps.warehouse import Relation, read


@dataclass(frozen=True)
class Run:
    reference_date: pd.Timestamp
    window_length_in_days: float
    settings: str
    seed: int
    control_treatment: str
    margin_rate: float | None
    default_value: float | None
    annual_discount: float
    budget: float | None
    exploration_rate: float
    propensity_bounds: tuple[float, float] | None
    propensity_method: Literal["clip", "trim"]
    listed_features: dict[str, str]  # the user's names, by column

    @classmethod
    def read(cls, relation: Relation) -> Self:
        row = read(relation).iloc[0].to_dict()
        if row["product_version"] != __version__:
            raise ChurnError(
                f"The churn_bandit dbt package is version {row['product_version']} but the Python "
                f"library is {__version__}: install the same version of both."
            )
        settings = json.loads(row["settings"]) | row
        settings["listed_features"] = json.loads(row["listed_features"])
        return cls(**{field.name: settings[field.name] for field in fields(cls)})
