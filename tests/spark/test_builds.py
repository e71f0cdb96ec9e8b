"""Spark gives what DuckDB gives. A build takes minutes, so each test goes a long way."""

import os

import pandas as pd
import pytest

from churn_bandit.report.page import render
from churn_bandit.simulation.telecom import END_REASONS, simulate_telecom
from churn_bandit.warehouse.spark import Frame
from tests.harness import RunFailed, assert_same
from tests.host import install_in_host
from tests.moments import assert_reads_moments
from tests.rounds import DECIDE, LOG, SEND_LIST, contacts_for, treated
from tests.samples import CATALOGUE, FEATURES, campaign, log_inputs

TIMELINE = ["churn_active_clients", "churn_targets", "churn_features"]
APRIL = {"reference_date": "2025-04-01", "budget": 300, "margin_rate": 0.3}
MAY = APRIL | {"reference_date": "2025-05-01"}
# As a run leaves that is killed before its commit.
ORPHAN = "main_churn_work_churn_store.churn_draws__2_deadbeef"
ODD_NAME = "Bob's \\1 ${env:HOME} `e-mail` 10%"


def assert_same_tables(spark, duckdb, names):
    for name in names:
        expected = duckdb.table(name)
        assert len(expected)
        numbers = dict.fromkeys(expected.select_dtypes("number"), float)
        kinds = dict.fromkeys(expected.select_dtypes([object, "str"]), "str") | numbers
        assert_same(spark.table(name).astype(kinds), expected.astype(kinds), rtol=1e-9)


def assert_same_round(spark, duckdb):
    ours, expected = spark.table("churn_assignments"), duckdb.table("churn_assignments")
    assert_same(ours[["customer_id", "is_holdout"]], expected[["customer_id", "is_holdout"]])
    assert (ours["treatment"] == expected["treatment"])[treated(expected).index].mean() >= 0.9


def stored_ids(spark):
    """In every part of every table, whether or not a view still shows it."""
    return {
        row.customer_id
        for schema in ("main_churn_store", "main_churn_work_churn_store")
        for table in spark.session.sql(f"show tables in {schema}").collect()
        if not table.tableName.rpartition("__")[2].isdigit()
        if "customer_id" in (rows := spark.session.table(f"{schema}.{table.tableName}")).columns
        for row in rows.select("customer_id").distinct().collect()
    }


def test_rounds_from_a_log_as_a_package(spark, project):
    inputs = log_inputs()
    for name in ("contacts", "treatments"):
        inputs[name] = inputs[name].replace({"treatment": {"email": ODD_NAME}})
    project.load(**inputs).run(**APRIL)
    hooks = {"+post-hook": {"sql": "select 1", "transaction": False}}
    install_in_host(spark, models=hooks).load(**inputs).dbt("run", **APRIL)
    assert_same_tables(spark, project, [*TIMELINE, "churn_rates"])
    assert_same_round(spark, project)
    assert "Retention plan" in render(spark.report_tables(**APRIL))
    preview = spark.table("churn_assignments")
    assert ODD_NAME in set(preview["treatment"])

    with spark.start(LOG, issue=True, **APRIL) as run:
        next(line for line in run.stdout if "START" in line)
        spark.wait_for_part("churn_bandit_ledger__2_*")
        run.kill()
    runs = [spark.start(LOG, name, issue=True, **APRIL) for name in "ab"]
    outputs = [run.communicate()[0] for run in runs]
    assert all("Completed successfully" in one or "Another run changed" in one for one in outputs)
    assert_same(spark.table(LOG)[preview.columns], preview.assign(is_issued=True))

    erased = treated(preview)["customer_id"].iloc[0]
    spark.execute(f"create table {ORPHAN} as select * from {LOG}")
    assert erased in set(spark.run(SEND_LIST, **APRIL).table(SEND_LIST)["customer_id"])
    spark.operation("churn_erase_customers", {"customer_ids": [erased]}, **APRIL)
    assert erased not in stored_ids(spark)
    assert spark.table(LOG).count()[["customer_id", "erased_at"]].tolist() == [len(preview), 1]

    # A month on, the round is delivered, and gives the results that it gives on DuckDB.
    project.run(DECIDE, issue=True, **APRIL)
    project.operation("churn_erase_customers", {"customer_ids": [erased]}, **APRIL)
    contacts = pd.concat([inputs["contacts"], contacts_for(preview, "2025-04-02 10:00")])
    for warehouse in (spark, project):
        warehouse.load(contacts=contacts).dbt("run", "-s", "+churn_provisional_results", **MAY)
    assert_same_tables(spark, project, ["churn_round_delivery", "churn_provisional_results"])

    spark.execute(
        f"create schema anew; create table anew.{LOG} as "
        f"select * except (issued_at), issued_at + interval 1 hour as issued_at from {LOG}"
    )
    spark.operation("churn_withdraw_round", {"reference_date": "2025-04-01"}, **APRIL)
    assert spark.table(LOG)["withdrawn_at"].notna().all()
    assert spark.table(SEND_LIST).empty

    # A backup that clashes with the ledger is refused, and the remedy works.
    spark.execute(f"drop view {LOG}; create table {LOG} as select * from anew.{LOG}")
    again = ("churn_withdraw_round", {"reference_date": "2025-04-01"})
    with pytest.raises(RunFailed, match="name that in churn_log_schema"):
        spark.operation(*again, **APRIL)
    spark.operation(*again, log_schema="anew", **APRIL)
    assert spark.table("anew.churn_bandit_ledger")["withdrawn_at"].count() == len(preview)


def test_subscriptions_and_untidy_values(spark, project):
    telecom = simulate_telecom(1500)
    events = telecom.events.assign(
        customer_id=" " + telecom.events["customer_id"],
        event_at=telecom.events["event_at"].dt.strftime("%Y/%m/%d %H:%M +02:00"),
    )
    plans = pd.concat([telecom.subscriptions, telecom.subscriptions[:50].assign(ended_at=pd.NaT)])
    settings = {"end_reasons": END_REASONS, "timezone": "America/Denver"}
    for warehouse in (spark, project):
        warehouse.load(subscriptions=plans, events=events)
        warehouse.dbt("run", "-s", "+churn_features +churn_targets", **settings)
    assert_same_tables(spark, project, TIMELINE)

    spark.inputs["events"] = "elsewhere.raw.events"
    assert "give schema.table" in spark.refusal("+churn_stg_events", **settings)
    spark.inputs["events"] = "raw.events"
    spark.execute("drop view main_churn_work.churn_past_outcomes")
    assert "churn_past_outcomes" in spark.refusal("churn_targets", **settings)
    assert_same_tables(spark, project, ["churn_targets"])


def test_moments_as_text(spark):
    assert_reads_moments(spark)


def test_a_large_round_is_never_collected(spark, project, monkeypatch):
    collected, collect = [], Frame.to_arrow_table

    def spy(frame):
        collected.append(len(table := collect(frame)))
        return table

    monkeypatch.setattr(Frame, "to_arrow_table", spy)
    candidates = campaign(80_000, seed=1)[["customer_id", *FEATURES]]
    # Spark stumbles over many columns, and over dots in their names.
    more = {f"plan.{number}": number for number in range(30)}
    past, candidates = (rows.assign(**more) for rows in (campaign(), candidates))
    settings = {"feature_columns": [*FEATURES, *more], "default_value": 100, "budget": 5000}
    for warehouse in (spark, project):
        warehouse.load(observations=past, candidates=candidates, treatments=CATALOGUE[:1])
        warehouse.dbt("run", "-s", "+churn_assignments", **settings)
    assert 40_000 < max(collected) < 55_000
    assert_same_round(spark, project)
    assert spark.table("churn_assignments")["expected_cost"].sum() == pytest.approx(5000, abs=1)


def test_without_java_it_says_so(spark, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", os.devnull)
    spark.address = ""
    with spark.start("churn_settings") as run:
        assert "needs Java 17" in run.communicate()[0]
