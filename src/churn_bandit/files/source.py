"""One file, and what the project wants from it."""

import re
from dataclasses import dataclass
from typing import Any

from churn_bandit.errors import ChurnError

LINE = "churn_line"


def column_key(name: str) -> str:
    """As the macro churn_column_key."""
    return re.sub(r"[\W_]+", "", name.lower()) or name


@dataclass(frozen=True)
class Source:
    input: str
    path: str
    options: dict[str, Any]
    kinds: dict[str, str]  # by column key
    required: list[str]
    # Where a file has the column of this key, its other columns are attributes.
    attributes_need: str | None

    def kinds_of(self, names: list[str]) -> dict[str, str | None]:
        """None for a column that is not used."""
        other = "attribute" if self.attributes_need in set(map(column_key, names)) else None
        return {name: self.kinds.get(column_key(name), other) for name in names}

    def option(self, name: str) -> str:
        return f"churn_csv_options.{self.input}.{name}"

    def error(self, problem: str) -> ChurnError:
        return ChurnError(f"In the {self.input} input ({self.path}), {problem}.")
