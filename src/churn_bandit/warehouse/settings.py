"""The settings of one stage, whose values the dbt project has already checked."""

import difflib
import json
from types import SimpleNamespace
from typing import Any, Self

from churn_bandit import __version__
from churn_bandit.errors import ChurnError

# One slip in the shortest of our names leaves it this alike.
_NEAR_MISS = 0.85


class Settings(SimpleNamespace):
    """A settings table's columns and, without `churn_`, the vars of its stage and earlier ones."""

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        if row["product_version"] != __version__:
            raise ChurnError(
                f"The churn_bandit dbt package is version {row['product_version']} but the Python "
                f"library is {__version__}: install the same version of both."
            )
        _refuse_near_misses(**json.loads(row["var_names"]))
        return cls(**json.loads(row["settings"]) | row)


def _refuse_near_misses(given: list[str], ours: list[str]) -> None:
    """A mistyped churn_budget would otherwise mean no budget at all."""
    for name in sorted(set(given) - set(ours)):
        alike = difflib.get_close_matches(name.lower(), ours, cutoff=_NEAR_MISS)
        longer = [one for one in ours if one.startswith(f"{name}_") and name != "churn"]
        if alike or longer:
            raise ChurnError(f"{name} is not a setting: did you mean {(alike + longer)[0]}?")
