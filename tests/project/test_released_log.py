"""The files in tests/released are dumps of the log that version 0.1.0 wrote for small_shop(120)."""

import gzip

import pytest

from tests.harness import ROOT, RunFailed, assert_same
from tests.host import install_in_host
from tests.rounds import APRIL, LOG, ROUND, SEND_LIST, small_shop, treated

RELEASED = ROOT / "tests/released"


@pytest.fixture
def upgraded(warehouse):
    small_shop(warehouse, 120)
    if warehouse.target == "duckdb":
        warehouse.execute(f"create table {LOG} as from '{RELEASED}/format_1_duckdb.parquet'")
    else:
        dump = gzip.decompress((RELEASED / "format_1_postgres.sql.gz").read_bytes())
        warehouse.execute(dump.decode())
    warehouse.released = warehouse.table(LOG)
    assert warehouse.released["reference_date"].nunique() == 2
    return warehouse


def assert_whole(warehouse, table=LOG):
    kept = warehouse.table(table).query("format_version == 1").reset_index(drop=True)
    assert_same(kept[warehouse.released.columns], warehouse.released, check_exact=True)


def test_it_opens_whole_and_its_rounds_still_count(upgraded):
    upgraded.execute(f"create view analysts as select customer_id from {LOG}")
    april = upgraded.run(ROUND, issue=True, **APRIL).table("churn_assignments")
    assert_whole(upgraded)
    resting = april[april["customer_id"].isin(treated(upgraded.released)["customer_id"])]
    assert set(resting["reason"]) == {"cooldown"}
    assert len(upgraded.table("analysts")) == len(upgraded.released) + len(april)


def test_it_survives_a_kill_and_a_host_that_makes_everything_a_table(upgraded):
    install_in_host(upgraded, models={"+materialized": "table"})
    with upgraded.start(LOG, "killed", options=["--debug"]) as run:
        # Rows are half moved.
        next(line for line in run.stdout if "as withdrawn_in_copy" in line)
        run.kill()
    assert_whole(upgraded)

    sent = upgraded.run(f"{LOG} {SEND_LIST}").table(SEND_LIST)
    assert_whole(upgraded)
    assert_whole(upgraded, "churn_bandit_ledger")
    assert len(sent) == len(treated(upgraded.released).query("reference_date > '2025-02-15'"))


def test_it_survives_a_clone_onto_itself(upgraded):
    state = upgraded.keep_state()
    upgraded.dbt("clone", "--full-refresh", "--select", LOG, "--state", state)
    assert_whole(upgraded.run(LOG))


def test_a_round_that_was_logged_twice_is_kept_and_counts_once(upgraded):
    upgraded.execute(f"insert into {LOG} select * from {LOG} where reference_date > '2025-02-15'")
    log = upgraded.run(LOG).table(LOG)
    repeats = log["withdrawn_at"].notna()
    assert repeats.sum() == (upgraded.released["reference_date"] == "2025-03-01").sum()
    assert_same(
        log.loc[~repeats, upgraded.released.columns].reset_index(drop=True), upgraded.released
    )


def test_a_backup_of_another_issue_of_the_same_date_is_not_overwritten(upgraded):
    upgraded.run(LOG).execute(f"update {LOG} set issued_at = issued_at + interval '1 hour'")
    restored = upgraded.table(LOG)
    with pytest.raises(RunFailed, match="nothing was changed"):
        upgraded.run(LOG)
    assert_same(upgraded.table(LOG), restored)


def test_a_log_that_a_host_let_a_preview_overwrite_is_not_taken_for_issued(upgraded):
    upgraded.execute(f"alter table {LOG} add column audience_size bigint")
    assert "may hold a mere preview" in upgraded.refusal(LOG)
    upgraded.execute(f"alter table {LOG} drop column audience_size")
    assert_whole(upgraded.run(LOG))
