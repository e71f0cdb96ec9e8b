"""Whatever dbt is told to do in a host project, the log stays whole and nothing is issued."""

import pandas as pd
import pytest

from tests.harness import RunFailed, assert_same
from tests.host import install_in_host
from tests.rounds import APRIL, LOG, MARCH, ROUND, SEND_LIST, everyone, small_shop, treated

OURS = "+package:churn_bandit"
FILES = {
    "models/sources.yml": """
        sources:
          - name: shop
            schema: raw
            tables: [{name: crm, config: {event_time: seen_at}}, name: events]
    """,
    "models/people.sql": "select * from {{ source('shop', 'crm') }}",
    # Named like two of ours, with the remedy that docs/package.md gives for a public one.
    "models/churn_events.sql": "select * from {{ source('shop', 'events') }}",
    "models/churn_scores.sql": "{{ config(alias='own_churn_scores') }} select 1 as one",
}


@pytest.fixture
def host(warehouse):
    small_shop(warehouse)
    people = (
        everyone().eval("is_contactable = index % 3 > 0").assign(seen_at=pd.Timestamp("2020-01-01"))
    )
    warehouse.write("crm", people)
    warehouse.barred = set(people.query("not is_contactable")["customer_id"])
    warehouse.inputs |= {"events": "churn_events", "customers": "people"}
    install_in_host(warehouse, FILES, models={"+materialized": "table"})
    warehouse.march = warehouse.run(ROUND, issue=True, **MARCH).table(LOG)
    assert len(treated(warehouse.march)) > 10
    return warehouse


def assert_rests_march(host, table):
    april = host.table(table)
    assert set(
        april.loc[april["customer_id"].isin(treated(host.march)["customer_id"]), "reason"]
    ) == {"cooldown"}


def test_rebuilds_dry_runs_and_retries(host):
    host.dbt("build", "--empty", "--select", OURS, **APRIL)
    assert host.table("churn_assignments").empty
    assert_same(host.table(LOG), host.march)

    for flag in ("--empty", "--sample=3 days"):
        with pytest.raises(RunFailed, match="part of the data"):
            host.dbt("run", flag, "--select", f"churn_settings {LOG}", issue=True, **APRIL)
        with pytest.raises(RunFailed, match="part of the data"):
            host.dbt("retry", issue=True, **APRIL)

    host.dbt("run", "--sample=3 days", "--select", ROUND, **APRIL)
    assert host.table(SEND_LIST).empty
    assert "under other settings" in host.refusal(LOG, issue=True, **APRIL)

    host.dbt("run", "--full-refresh", "--select", ROUND, **APRIL)
    assert_rests_march(host, "churn_assignments")
    assert_same(host.table(LOG), host.march)
    assert not host.barred & set(host.table(SEND_LIST)["customer_id"])

    host.operation("churn_withdraw_round", {"reference_date": "2025-03-01"})
    assert host.table(SEND_LIST).empty


def test_clones_deferral_and_another_schema(host):
    state, production = host.keep_state(), host.target
    host.target = "dev"
    elsewhere = f"there are some in {host.schema}: set churn_log_schema"

    deferred = "churn_run churn_earlier_rounds"
    host.dbt("run", "--defer", "--state", state, "--select", deferred, **APRIL)
    assert len(host.table("dev_churn_work.churn_earlier_rounds")) == len(host.march)

    host.dbt("clone", "--full-refresh", "--state", state, "--select", ROUND, issue=True, **APRIL)
    assert_same(host.table(f"dev.{LOG}"), host.march)
    assert elsewhere in host.refusal(LOG, issue=True, **APRIL)
    with pytest.raises(RunFailed, match=elsewhere):
        host.operation("churn_withdraw_round", {"reference_date": "2025-03-01"})

    host.run(ROUND, **APRIL)
    assert_rests_march(host, "dev.churn_assignments")
    assert host.table(f"dev.{SEND_LIST}").empty
    assert "There is no log at" in host.refusal(ROUND, issue=True, log_schema="prood", **APRIL)

    host.run(LOG, issue=True, log_schema=host.schema, **APRIL)
    host.target = production
    assert host.table(LOG)["reference_date"].nunique() == 2


def test_a_host_that_makes_everything_a_view_is_told_what_to_add(project):
    install_in_host(small_shop(project), models={"+materialized": "view"})
    for select in ("churn_settings", "churn_risk_fit", LOG):
        assert "add churn_bandit: {+materialized: table}" in project.refusal(select)
