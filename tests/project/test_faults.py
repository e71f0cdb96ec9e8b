"""Whatever stops a run, the log is whole, the last assignments stand, and the next run finishes."""

import resource
from contextlib import closing

import pytest

from tests.harness import assert_same
from tests.rounds import DECIDE, MARCH, on_duckdb, on_postgres


def assert_unharmed(warehouse, preview):
    assert len(warehouse.table("churn_assignment_log")) in (0, len(preview))
    assert_same(warehouse.table("churn_assignments").assign(is_issued=False), preview)


def assert_recovers(warehouse, preview):
    warehouse.run(DECIDE, issue=True, **MARCH)
    log = warehouse.table("churn_assignment_log")
    assert_same(log[preview.columns], preview.assign(is_issued=True))


@on_duckdb
def test_a_killed_run_and_a_full_disk(previewed):
    project, preview = previewed, previewed.table("churn_assignments")
    for model in ("churn_draws", "churn_assignment_log", "churn_assignments"):
        with project.start(DECIDE, issue=True, **MARCH) as run:
            next(line for line in run.stdout if "START" in line and model in line)
            run.kill()
        assert_unharmed(project, preview)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    with project.start(DECIDE, preexec_fn=fill_disk, issue=True, **MARCH) as run:
        assert "File too large" in run.communicate()[0]
    assert_unharmed(project, preview)
    assert_recovers(project, preview)


@on_postgres
def test_a_dropped_connection_and_two_runs_at_once(previewed):
    postgres, preview = previewed, previewed.table("churn_assignments")
    postgres.execute("""
        create function hang_up() returns trigger language plpgsql as $$ begin
            if new.priority = 5 then perform pg_terminate_backend(pg_backend_pid()); end if;
            return new;
        end $$
    """)
    for table in ("churn_assignment_log", "churn_assignments"):
        postgres.execute(
            f"create trigger t before insert on {table} for each row execute function hang_up()"
        )
        assert "connection" in postgres.refusal(table, issue=True, **MARCH)
        postgres.execute(f"drop trigger t on {table}")
        assert_unharmed(postgres, preview)
        assert postgres.table("churn_assignment_log").empty

    with closing(postgres.server()) as superuser:
        superuser.cursor().execute(
            f"alter database {postgres.database} "
            "set default_transaction_isolation = 'repeatable read'"
        )
    # Both runs are held at the log until both have arrived, then let go together.
    with postgres.connect() as gate:
        gate.cursor().execute("lock table churn_assignment_log in exclusive mode")
        runs = [postgres.start("churn_assignment_log", name, issue=True, **MARCH) for name in "ab"]
        while len(postgres.query("select 1 from pg_locks where not granted")) < 2:
            if any(run.poll() is not None for run in runs):
                pytest.fail("a run ended early")
            postgres.execute("select pg_sleep(0.3)")
    assert all("Completed successfully" in run.communicate()[0] for run in runs)
    assert len(postgres.table("churn_assignment_log")) == len(preview)
    assert_recovers(postgres, preview)
