"""A shorter `make year`."""

import json

import pandas as pd
import pytest
from dbt.adapters.duckdb import DuckDBConnectionManager

from churn_bandit.simulation import demo
from demo import year
from demo.progress import STAGES


def test_the_year_ignores_a_users_vars_in_either_scope(tmp_path, monkeypatch):
    (tmp_path / "dbt_project.yml").write_text(
        "vars: {churn_inputs: {events: orders}, churn_bandit: {churn_window_months: 2}}"
    )
    monkeypatch.chdir(tmp_path)
    given = json.loads(year.options(year.TODAY)[-1])
    assert (given["churn_inputs"], given["churn_window_months"]) == (None, None)


def test_issued_rounds_earn_what_the_simulator_says_and_a_new_offer_is_learnt(
    project, monkeypatch, capsys
):
    monkeypatch.setenv("CHURN_DUCKDB_PATH", project.environment["CHURN_DUCKDB_PATH"])
    paths = ["--target-path", str(project.folder / "target"), "--log-path", str(project.folder)]
    page = year.play(["2026-01-01", "2026-03-01"], "2026-07-01", paths)
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) < 20
    assert [line.split()[2] for line in printed[-7:-1]] == list(STAGES)
    DuckDBConnectionManager.close_all_connections()

    sent = project.table("main_churn_demo.churn_demo_sends")
    assert set(sent.loc[sent["treatment"] == "gift", "reference_date"]) == {
        pd.Timestamp("2026-03-01")
    }
    delivery = project.table("churn_round_delivery")
    assert delivery["delivered"].equals(delivery["issued"])
    issued = tuple(
        sent[["reference_date", "customer_id", "treatment"]]
        .sort_values(["reference_date", "customer_id"])
        .itertuples(index=False, name=None)
    )
    saved = sum(
        rows[["customer_id", "treatment"]]
        .merge(demo._played(date, issued).truth)["true_uplift"]
        .sum()
        for date, rows in sent.groupby("reference_date")
    )
    total = project.table("churn_round_results").query("is_total").iloc[0]
    assert total["customers_saved"] == pytest.approx(
        saved, abs=total["customers_saved_upper"] - total["customers_saved_lower"]
    )
    assert total["net_profit_lower"] > 0
    replayed = project.table("churn_policy_values").query("budget_multiple == 1")
    assert replayed.loc[replayed["policy"] != "what was done", "cost"].max() < 1.1 * year.BUDGET
    assert "measured in 2 closed rounds" in page
    assert "<b>gift</b>, so it got a trial from 2026-03-01" in page
    assert "so far, it changes retention" in page
