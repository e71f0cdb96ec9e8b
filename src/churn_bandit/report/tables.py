"""Reads the report's tables through dbt, so that the user's profile is all it needs."""

from decimal import Decimal
from importlib import resources
from typing import Any

import pandas as pd
from dbt.cli.main import dbtRunner

from churn_bandit.errors import ChurnError

Tables = dict[str, pd.DataFrame]
_WHOLE_TABLES = [
    *("policy_values", "treatment_effects", "gain_curves", "type_pickup", "uplift_segments"),
    *("uplift_drivers", "diagnostics", "round_results", "round_delivery", "rates", "feature_drift"),
    *("round_forecast", "learning_costs", "provisional_results", "save_persistence"),
    *("verdict", "alerts"),
]


def fetch_tables(dbt_options: list[str]) -> Tables:
    queries = {
        name: f"select * from {{{{ ref('churn_bandit', 'churn_{name}') }}}} order by 1, 2"
        for name in _WHOLE_TABLES
    }
    for file in resources.files("churn_bandit.report").joinpath("queries").iterdir():
        queries[file.name.removesuffix(".sql")] = file.read_text()

    def dbt(*command: str, manifest: Any = None) -> Any:
        quiet = ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats"]
        options = [*dbt_options, *quiet, "--no-write-json", "--no-populate-cache"]
        outcome = dbtRunner(manifest).invoke([*command, *options])
        if not outcome.success:
            raise ChurnError(
                f"The report's tables could not be read; run dbt build first. {outcome.exception}"
            )
        return outcome.result

    manifest, tables = dbt("parse"), {}
    for name, query in queries.items():
        [shown] = dbt("show", "--inline", query, "--limit=-1", manifest=manifest).results
        rows = [[_plain(value) for value in row] for row in shown.agate_table.rows]
        tables[name] = pd.DataFrame(rows, columns=shown.agate_table.column_names)
    return tables


def _plain(value: object) -> object:
    """dbt gives decimals and dates."""
    if value is None or isinstance(value, bool):
        return value
    return float(value) if isinstance(value, int | float | Decimal) else str(value)
