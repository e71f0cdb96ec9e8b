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


def report_queries() -> dict[str, str]:
    queries = {
        name: f"select * from {{{{ ref('churn_bandit', 'churn_{name}') }}}} order by 1, 2"
        for name in _WHOLE_TABLES
    }
    for file in resources.files("churn_bandit.report").joinpath("queries").iterdir():
        queries[file.name.removesuffix(".sql")] = file.read_text()
    return queries


def fetch_tables(dbt_options: list[str]) -> Tables:
    manifest = _dbt(["parse", *dbt_options], None)
    return {name: fetch_table(sql, dbt_options, manifest) for name, sql in report_queries().items()}


def fetch_table(query: str, dbt_options: list[str], manifest: Any) -> pd.DataFrame:
    [shown] = _dbt(["show", "--inline", query, "--limit=-1", *dbt_options], manifest).results
    rows = [[_plain(value) for value in row] for row in shown.agate_table.rows]
    return pd.DataFrame(rows, columns=shown.agate_table.column_names)


def _dbt(command: list[str], manifest: Any) -> Any:
    quiet = ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats"]
    outcome = dbtRunner(manifest).invoke(
        [*command, *quiet, "--no-write-json", "--no-populate-cache"]
    )
    if not outcome.success:
        raise ChurnError(
            f"The report's tables could not be read; run dbt build first. {outcome.exception}"
        )
    return outcome.result


def _plain(value: object) -> object:
    """dbt gives decimals and dates."""
    if value is None or isinstance(value, bool):
        return value
    return float(value) if isinstance(value, int | float | Decimal) else str(value)
