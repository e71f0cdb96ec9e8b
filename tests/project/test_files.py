"""CSV inputs through dbt. tests/library/test_files.py has the many ways of saving one."""

import os

import pandas as pd
import pytest

from tests.harness import RunFailed
from tests.rounds import DECIDE, LOG, MARCH, ROUND, SEND_LIST, small_shop, treated

CLEAN = "customer_id,event_at,amount\n007,2025-04-03,1234.5\n7,2025-04-23,2.25\n"
EUROPEAN = "Sales\r\nCustomer ID;event_at;amount\n007;3.4.2025;1.234,5 €\n7;23.4.2025;2,25 €\n"


def saved(project, content, name='l\'été "25".csv', table="events"):
    path = project.folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    project.inputs[table] = str(path)
    return project


def staged(project, **options):
    project.run("+churn_stg_events", csv_options={"events": options})
    return project.working("churn_stg_events")[
        ["customer_id", "event_at", "amount"]
    ].values.tolist()


RIGHT = [["007", pd.Timestamp("2025-04-03"), 1234.5], ["7", pd.Timestamp("2025-04-23"), 2.25]]


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (EUROPEAN.encode("cp1252"), 'l\'été "25".txt', {}),
        (CLEAN.replace("04-03", "04-03T02:00:00+02:00").replace(",", "\t"), "events.tsv", {}),
        (
            EUROPEAN.encode("cp1250"),
            "events.csv",
            {"skip": 1, "encoding": "cp1250", "dateformat": "%d.%m.%Y", "strict_mode": False},
        ),
    ],
)
def test_a_file_reads_as_the_clean_one(project, content, name, options):
    assert staged(saved(project, content, name), **options) == RIGHT


def test_exports_with_different_headers_are_read_by_a_pattern(project):
    saved(project, CLEAN.rsplit("7,", 1)[0], "events_1.csv")
    saved(project, "Amount;Event At;customer_id;channel\n2,25;23/04/2025;7;web\n", "events_2.csv")
    project.inputs["events"] = str(project.folder / "events_*.csv")
    assert staged(project) == RIGHT
    saved(project, "total,event_at,customer_id\n5,2025-04-24,8\n", "events_3.csv")
    project.inputs["events"] = str(project.folder / "events_*.csv")
    assert "events_3.csv), the header lacks amount" in project.refusal("+churn_stg_events")


def test_parquet_files_are_joined_by_name(project):
    rows = pd.DataFrame({"customer_id": ["a"], "event_at": "2025-04-03", "amount": 5})
    rows.assign(channel="web").to_parquet(project.folder / "1.parquet")
    rows.assign(amount=5.49).to_parquet(project.folder / "2.parquet")
    project.inputs["events"] = str(project.folder / "*.parquet")
    staged = project.run("+churn_stg_events").working("churn_stg_events")
    assert staged["amount"].sum() == pytest.approx(10.49)
    rows.assign(event_type="view").to_parquet(project.folder / "3.parquet")
    assert "3.parquet has the column event_type" in project.refusal("+churn_stg_events")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n" + CLEAN.replace("2.25", "lots"), "column amount has the value 'lots' on line 4"),
        (CLEAN.replace("04-23", "02-30"), "'2025-02-30' on line 3, which cannot be read as a date"),
        (CLEAN.replace("007", "1.23457E+15"), "on line 2, which has lost digits"),
        (CLEAN + "8,2025-04-24,1,5\n", "line 4 has 4 cells"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(project, content, message):
    assert message in saved(project, content).refusal("+churn_stg_events")


def test_a_file_of_opt_outs_is_read_afresh_and_keeps_nobody_erased(project):
    def opt_out(*ids):
        rows = "".join(f"{one},no\n" for one in ["nobody", *ids])
        saved(project, f"customer_id,is_contactable\n{rows}", "customers.csv", "customers")

    small_shop(project), opt_out()
    first, second, erased = treated(project.run(ROUND, **MARCH).table("churn_assignments"))[
        "customer_id"
    ][:3]
    opt_out(first)
    project.run(DECIDE, issue=True, **MARCH)
    assert first not in set(treated(project.table(LOG))["customer_id"])

    unreadable_attributes = f"nobody,no,,$5\n{second},no,,€7\n{erased},no,,\n"
    content = "Customer ID,Contactable,valid_from,last_order\n" + unreadable_attributes
    saved(project, content, "customers.csv", "customers")
    with pytest.raises(RunFailed, match="has not been read as it is now"):
        project.run("churn_stg_customers", **MARCH)
    project.operation("churn_erase_customers", {"customer_ids": [erased]}, **MARCH)
    listed = set(project.run(SEND_LIST, **MARCH).table(SEND_LIST)["customer_id"])
    assert listed == set(treated(project.table(LOG).query("erased_at.isna()"))["customer_id"]) - {
        second
    }
    assert set(project.working("churn_file_customers")["Customer ID"]) == {"nobody", second}


def test_a_change_that_keeps_a_files_size_and_time_is_seen(project):
    path = project.folder / "customers.csv"
    saved(project, "customer_id,is_contactable\na,1\n", path.name, "customers")
    small_shop(project).run("+churn_stg_customers", **MARCH)
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"a,1", b"a,0"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has not been read as it is now" in project.refusal("churn_stg_customers", **MARCH)
