"""Issues a year of monthly rounds to the simulated marketplace, in a warehouse of its own."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from churn_bandit.report.page import render
from churn_bandit.report.tables import fetch_table, fetch_tables
from demo.progress import build, dbt

ROUNDS = [f"2026-{month:02d}-01" for month in range(1, 13)]
# At the start, when the gift joins the catalogue, and then once a window.
TRAINING = ["2026-01-01", "2026-03-01", "2026-07-01", "2026-11-01"]
TODAY, BUDGET = "2027-01-01", 5000
WAREHOUSE, REPORT = Path("demo_year.duckdb"), Path("demo_year.html")
_ROUND = "+churn_issued_assignments +churn_round_forecast"
_FORECAST = "select * from {{ ref('churn_round_forecast') }} order by is_total, treatment"


def options(date: str, is_issued: bool = False) -> list[str]:
    """Whatever vars dbt_project.yml has, these rounds are the demo's."""
    own = yaml.safe_load(Path("dbt_project.yml").read_bytes()).get("vars") or {}
    scoped = own.pop("churn_bandit", None) or {}
    variables = dict.fromkeys(own | scoped) | {
        "churn_reference_date": date,
        "churn_budget": BUDGET,
        "churn_issue": is_issued,
    }
    return ["--target=duckdb", "--vars", json.dumps(variables)]


def issue(date: str, manifest: Any, project: Sequence[str]) -> str:
    given = [*project, *options(date, is_issued=True)]
    stored_fit = [] if date in TRAINING else ["--exclude", "tag:churn_train"]
    dbt("run", "--select", _ROUND, *stored_fit, *given, manifest=manifest)
    forecast = fetch_table(_FORECAST, given, manifest)
    total, each = forecast.iloc[-1], forecast.iloc[:-1].itertuples()
    mix = ", ".join(f"{row.customers_treated:,.0f} {row.treatment}" for row in each)
    trained = "" if stored_fit else "trained"
    return f"{date}  {trained:<7}  {total['cost']:5,.0f}  {total['net_profit']:8,.0f}  {mix}"


def play(rounds: Sequence[str], today: str, project: Sequence[str] = ()) -> str:
    """Returns the report for `today`."""
    last = [*project, *options(today)]
    manifest = dbt("parse", *last)
    dbt("seed", *last, manifest=manifest)
    print("round       fit       cost  forecast  customers", flush=True)
    for date in rounds:
        print(issue(date, manifest, project), flush=True)
    print(f"Measuring the closed rounds, and previewing {today}:", flush=True)
    build(manifest, *last)
    return render(fetch_tables(last))


if __name__ == "__main__":
    for file in (WAREHOUSE, Path(f"{WAREHOUSE}.wal")):
        file.unlink(missing_ok=True)
    os.environ["CHURN_DUCKDB_PATH"] = str(WAREHOUSE)
    print(f"Playing a simulated year in {WAREHOUSE}: seven to ten minutes.", flush=True)
    REPORT.write_text(play(ROUNDS, TODAY), encoding="utf-8")
    print(f"Report: {REPORT.resolve()}")
