"""Reads the report's tables through dbt, so that the user's profile is all it needs."""

import json
from typing import Any

import pandas as pd
from dbt.cli.main import dbtRunner

from churn_bandit.errors import ChurnError

Tables = dict[str, pd.DataFrame]
_MARKER = "churn_report_tables:"


def fetch_tables(dbt_options: list[str]) -> Tables:
    messages: list[str] = []

    def listen(event: Any) -> None:
        if event.info.msg.startswith(_MARKER):
            messages.append(event.info.msg.removeprefix(_MARKER))

    # The tables travel as a log event, so logs are off: customers' data stays out of dbt.log.
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
    command = ["run-operation", "churn_bandit.churn_report_tables", *dbt_options, *quiet]
    outcome = dbtRunner(callbacks=[listen]).invoke(command)
    if not messages:
        results = getattr(outcome.result, "results", None)
        cause = results[0].message if results else outcome.exception
        raise ChurnError(f"The report's tables could not be read; run dbt build first. {cause}")
    return {
        name: pd.DataFrame(table["rows"], columns=table["columns"])
        for name, table in json.loads(messages[0]).items()
    }
