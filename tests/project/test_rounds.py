"""The log's guarantees and the rules of a round. Postgres runs these too."""

import json

import pandas as pd
import pytest

from tests.harness import RunFailed, assert_same
from tests.rounds import DECIDE, MARCH, ROUND, everyone, treated
from tests.samples import CATALOGUE


def test_an_issued_round_stands_whatever_comes_after(previewed):
    shop = previewed
    with pytest.raises(RunFailed, match="set churn_reference_date"):
        shop.run("churn_settings", issue=True, budget=1)
    preview = shop.run(DECIDE, **MARCH).table("churn_assignments")
    assert "randomised pilot" in shop.log
    assert set(preview["treatment"]) == {"control", *CATALOGUE["treatment"]}
    assert shop.table("churn_assignment_log").empty

    issued = shop.run(DECIDE, issue=True, **MARCH).table("churn_assignments")
    assert_same(issued, preview.assign(is_issued=True))
    log = shop.table("churn_assignment_log")
    assert json.loads(log["settings"][0])["budget"] == 100

    shop.dbt(
        "run", "--full-refresh", "--select", DECIDE, issue=True, seed=9, **MARCH | {"budget": 5}
    )
    assert "holds the issued rows" in shop.log
    assert_same(shop.table("churn_assignments"), issued)

    april = shop.run(ROUND, seed=2, **MARCH | {"reference_date": "2025-04-01"}).table(
        "churn_assignments"
    )
    both = april.merge(issued, on="customer_id", suffixes=("", "_before"))
    assert set(both.loc[both["priority_before"].notna(), "reason"]) == {"cooldown"}
    assert both["is_holdout"].equals(both["is_holdout_before"])
    assert_same(
        shop.table("churn_issued_assignments")[issued.columns],
        treated(issued).reset_index(drop=True),
    )
    assert_same(shop.table("churn_assignment_log"), log)

    with pytest.raises(RunFailed, match="has a later round"):
        shop.run(ROUND, issue=True, **MARCH | {"reference_date": "2025-02-20"})


def test_rules_hold_and_a_round_that_breaks_one_is_not_issued(previewed):
    shop = previewed
    ids = everyone()["customer_id"].sort_values(ignore_index=True)
    shop.load(
        customers=pd.DataFrame({"customer_id": ids, "is_contactable": ids.index % 4 > 0}),
        eligibility=pd.DataFrame({"customer_id": ids[:200], "treatment": "CALL"}),
        treatments=CATALOGUE.assign(is_active=[True, True, False], capacity=[None, 7, None]),
    )
    settings = MARCH | {"budget": 200}
    assigned = shop.run(DECIDE, **settings).table("churn_assignments")
    calls = assigned.loc[assigned["treatment"] == "call", "customer_id"]
    assert len(calls) == 7
    assert calls.isin(ids[:200]).all()
    assert "discount" not in set(assigned["treatment"])
    assert set(assigned.loc[assigned["customer_id"].isin(ids[::4]), "reason"]) == {
        "not contactable"
    }

    proposal = f"{shop.schema}_churn_work.churn_proposal"
    shop.execute(f"create table kept as select * from {proposal}")
    for spoil, message in [
        (f"update {proposal} set expected_cost = expected_cost + 1", "over the budget"),
        (f"update {proposal} set treatment = 'email' where is_holdout", "may not have it"),
        (
            f"update {proposal} set treatment = 'call' where treatment = 'email'",
            "beyond its capacity",
        ),
        (f"insert into {proposal} select * from {proposal} limit 1", "appears twice"),
        (f"update {proposal} set basis = 'of another run'", "under other settings"),
    ]:
        shop.execute(f"delete from {proposal}; insert into {proposal} select * from kept; {spoil}")
        with pytest.raises(RunFailed, match=message):
            shop.run("churn_assignment_log", issue=True, **settings)
        assert shop.table("churn_assignment_log").empty


def test_a_preview_can_read_the_log_of_another_schema(previewed):
    shop = previewed
    issued = shop.run(DECIDE, issue=True, log_schema="prod", **MARCH).table(
        "prod.churn_assignment_log"
    )
    shop.run(DECIDE, log_schema="prod", seed=5, **MARCH)
    assert shop.table("churn_assignments")["treatment"].equals(issued["treatment"])
    with pytest.raises(RunFailed, match="There is no log at"):
        shop.run(DECIDE, log_schema="prood", **MARCH)
