"""Nobody is contacted against their wish, in a new round or from one that is issued already."""

import pandas as pd
import pytest

from tests.harness import assert_same
from tests.host import install_in_host
from tests.rounds import (
    DECIDE,
    LOG,
    MARCH,
    ROUND,
    SEND_LIST,
    contacts_for,
    everyone,
    on_duckdb,
    treated,
)
from tests.samples import CATALOGUE

SIGNED_UP = pd.Timestamp("2024-01-01")
LATELY = pd.Timestamp("2025-03-01 05:00")


def test_the_send_list_follows_the_newest_data_and_the_log_does_not(previewed):
    people = everyone().assign(valid_from=SIGNED_UP, IsContactable=True)
    listed = everyone().assign(treatment="call")
    nobody = contacts_for(listed.assign(priority=1), "2025-03-01").head(0)
    shop = previewed.load(customers=people, eligibility=listed, contacts=nobody)
    log = shop.run(DECIDE, issue=True, seed=2, **MARCH).table(LOG)
    issued = shop.table(SEND_LIST)
    assert issued["customer_id"].tolist() == treated(log)["customer_id"].tolist()
    assert set(issued["send_by"]) == {pd.Timestamp("2025-03-31")}
    assert not issued["is_delivered"].any()

    def taken_off(**tables):
        shop.load(**{"customers": people, "eligibility": listed, "treatments": CATALOGUE} | tables)
        left = shop.run(SEND_LIST).table(SEND_LIST)
        assert left["send_id"].isin(issued["send_id"]).all()
        return set(issued["customer_id"]) - set(left["customer_id"])

    ids = issued["customer_id"].tolist()
    calls = set(issued.query("treatment == 'call'")["customer_id"])
    changes = pd.DataFrame(
        [
            (ids[0], LATELY, False),
            (ids[1], pd.Timestamp("2099-01-01"), False),
            (ids[2], LATELY, False),
            (ids[2], pd.Timestamp("2099-01-01"), True),
            (ids[3], LATELY, False),
            (ids[3], pd.Timestamp("2025-03-02"), None),
            (ids[4], LATELY, False),
            (ids[4], pd.Timestamp("2025-03-02"), True),
        ],
        columns=people.columns,
    )
    assert taken_off(customers=pd.concat([people, changes])) == set(ids[:4])
    undated = changes.head(1).assign(valid_from=pd.NaT)
    assert taken_off(customers=pd.concat([people, undated])) == {ids[0]}
    is_first = people["customer_id"] == ids[0]
    assert taken_off(customers=people[~is_first]) == {ids[0]}
    twice_marked = people.assign(is_deleted=False, _fivetran_deleted=is_first)
    assert taken_off(customers=twice_marked) == {ids[0]}
    unreadable = people.assign(IsContactable=people["customer_id"].map({ids[0]: "ask first"}))
    assert taken_off(customers=unreadable) == {ids[0]}
    assert taken_off(eligibility=listed[listed["customer_id"] != min(calls)]) == {min(calls)}
    assert taken_off(eligibility=listed.assign(treatment="email")) == calls
    assert taken_off(treatments=CATALOGUE.assign(is_active=[True, False, True])) == calls
    assert taken_off(customers=people.head(0)) == taken_off(eligibility=listed.head(0)) == set(ids)

    assert taken_off(contacts=contacts_for(issued.head(3), "2025-03-31 18:00")) == set()
    assert shop.table(SEND_LIST).query("is_delivered")["customer_id"].tolist() == ids[:3]
    assert_same(shop.table(LOG), log)
    del shop.inputs["customers"]
    assert "issued with churn_inputs.customers" in shop.refusal(SEND_LIST)


@on_duckdb
def test_a_new_round_leaves_out_whoever_has_opted_out_or_is_deleted(previewed):
    people = everyone().assign(valid_from=SIGNED_UP)
    shop = previewed.load(customers=people)
    audience = shop.table("churn_assignments")["customer_id"]
    gone = people["customer_id"].isin(audience[::2])
    closed = pd.Series(LATELY, people.index).where(gone)
    later = people[gone].assign(valid_from=LATELY)

    for versions in [
        pd.concat(
            [people.assign(**{"Is-Contactable": "yes"}), later.assign(**{"Is-Contactable": "no"})]
        ),
        people.assign(dbt_valid_to=closed),
        people.assign(valid_to=closed.astype(str).where(gone, "9999-12-31")),
        pd.concat([people.assign(dbt_is_deleted="False"), later.assign(dbt_is_deleted="True")]),
    ]:
        decided = shop.load(customers=versions).run(DECIDE, **MARCH).table("churn_assignments")
        barred = decided.query("reason == 'not contactable'")["customer_id"]
        assert barred.tolist() == audience[::2].tolist()
        assert len(treated(decided))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("customers", "The customers input is empty"),
        ("eligibility", "The eligibility input is empty"),
        ("treatments", "No treatment is on offer"),
    ],
)
@on_duckdb
def test_an_input_that_failed_to_load_lets_nobody_through(previewed, name, message):
    table = CATALOGUE if name == "treatments" else everyone().assign(treatment="call")
    shop = previewed.load(**{name: table.head(0)})
    assert treated(shop.run(DECIDE, **MARCH).table("churn_assignments")).empty
    assert message in shop.refusal(LOG, issue=True, **MARCH)
    assert shop.table(LOG).empty


@pytest.mark.parametrize("hard_deletes", ["invalidate", "new_record"])
@on_duckdb
def test_a_real_snapshot_with_its_own_column_names(previewed, hard_deletes):
    snapshot = f"""
        snapshots:
          - name: people
            relation: ref('crm')
            config:
              unique_key: customer_id
              strategy: check
              check_cols: all
              hard_deletes: {hard_deletes}
              snapshot_meta_column_names:
                {{dbt_valid_from: since, dbt_valid_to: ended, dbt_is_deleted: removed}}
    """
    files = {"snapshots/people.yml": snapshot, "models/crm.sql": "select * from raw.crm"}
    previewed.write("crm", everyone())
    previewed.inputs["customers"] = "people"
    shop = install_in_host(
        previewed, files, vars={"churn_columns": {"customers": {"valid_from": "since"}}}
    )
    shop.dbt("build", "--select", "+people")
    issued = shop.run(ROUND, issue=True, **MARCH).table(SEND_LIST)["customer_id"]

    shop.execute(f"delete from raw.crm where customer_id = '{issued[0]}'")
    shop.dbt("build", "--select", "+people", SEND_LIST)
    assert shop.table(SEND_LIST)["customer_id"].tolist() == issued[1:].tolist()


@on_duckdb
def test_erasing_the_only_opt_out_bars_nobody_else_and_survives_an_older_backup(previewed):
    shop = previewed.load(customers=everyone().head(1).assign(is_contactable=False))
    issued = shop.run(DECIDE, issue=True, **MARCH).table(SEND_LIST)["customer_id"]
    shop.load(customers=pd.DataFrame({"customer_id": issued[:1], "is_contactable": False}))
    shop.execute(f"create table backup as from {LOG}")
    shop.operation("churn_erase_customers", {"customer_ids": [issued[0]]})
    shop.execute(f"drop table churn_bandit_ledger; create or replace table {LOG} as from backup")
    assert shop.run(SEND_LIST).table(SEND_LIST)["customer_id"].tolist() == issued[1:].tolist()
