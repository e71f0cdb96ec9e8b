"""Withdrawing, erasing, restoring, renaming, and a business in another time zone."""

import json

import pandas as pd
import pytest

from churn_bandit.report.page import render
from tests.harness import RunFailed, assert_same
from tests.rounds import (
    APRIL,
    DECIDE,
    LOG,
    MARCH,
    ROUND,
    SEND_LIST,
    contacts_for,
    on_duckdb,
    small_shop,
    treated,
)
from tests.samples import CATALOGUE, marketplace

NOVEMBER = MARCH | {"reference_date": "2024-11-01"}


def test_a_withdrawn_round_rests_nobody_and_its_date_can_be_issued_again(previewed):
    shop = previewed
    wrong = shop.run(DECIDE, issue=True, **MARCH).table(LOG)
    with pytest.raises(RunFailed, match="No round of 2025-03-02"):
        shop.operation("churn_withdraw_round", {"reference_date": "2025-03-02"})
    shop.operation("churn_withdraw_round", {"reference_date": "2025-03-01"})
    assert shop.table(SEND_LIST).empty
    assert shop.table(LOG)["withdrawn_at"].notna().all()
    assert_same(shop.table(LOG).drop(columns="withdrawn_at"), wrong.drop(columns="withdrawn_at"))
    assert "issued or withdrawn while" in shop.refusal(LOG, issue=True, **MARCH)

    reached = contacts_for(wrong, "2025-03-02 10:00").head(5)
    april = shop.load(contacts=reached).run(ROUND, **APRIL).table("churn_assignments")
    assert set(april.query("reason.str.startswith('cooldown')")["customer_id"]) == set(
        reached["customer_id"]
    ) & set(april["customer_id"])
    assert shop.working("churn_earlier_rounds").empty
    assert shop.table(SEND_LIST).empty

    again = shop.run(ROUND, issue=True, **MARCH).table(LOG).query("issue_number == 2")
    assert again.query("reason == 'cooldown'")["customer_id"].tolist() == list(
        reached["customer_id"]
    )
    sent = shop.table(SEND_LIST)["customer_id"]
    assert sent.tolist() == treated(again)["customer_id"].tolist()
    assert sent.isin(treated(wrong)["customer_id"]).mean() < 0.5  # New draws.

    shop.operation("churn_erase_customers", {"customer_ids": [sent[0]]})
    backup = shop.table(LOG)
    shop.execute(f"""
        create table backup as select * from {LOG};
        drop table {LOG}; drop table churn_bandit_ledger; drop table {SEND_LIST};
        drop table churn_bandit_erasures;
        create table {LOG} as select * from backup
    """)
    shop.run(f"{LOG} {SEND_LIST}")
    for restored in (LOG, "churn_bandit_ledger"):
        assert_same(
            *(
                rows.sort_values(list(backup), ignore_index=True)
                for rows in (shop.table(restored), backup)
            )
        )
    assert shop.table(SEND_LIST)["customer_id"].tolist() == sent[1:].tolist()
    assert sent[0] not in set(
        shop.run("churn_stg_events").working("churn_stg_events")["customer_id"]
    )


def test_erased_customers_are_in_no_table_and_are_not_taken_for_churners(warehouse):
    shop, measure = small_shop(warehouse, 1500), "+churn_round_results +churn_uplift_training"
    log = shop.run(ROUND, issue=True, holdout_rate=0.2, **NOVEMBER | {"budget": 900}).table(LOG)
    before = shop.run(measure).table("churn_round_results").query("not is_total").iloc[0]
    erased, vanished = (treated(log)["customer_id"][start::4].tolist() for start in (0, 1))

    shop.operation("churn_erase_customers", {"customer_ids": [*erased, "o'brien"]})
    assert not set(erased) & set(shop.table(SEND_LIST)["customer_id"])
    events = marketplace(1500).events
    shop.load(events=events[~events["customer_id"].isin(vanished)])
    shop.run(margin_rate=0.3, budget=100)

    tables = shop.query("""
        select table_schema || '.' || table_name as name from information_schema.tables
        where table_name like 'churn%'
    """)["name"]
    assert len(tables) > 60
    for name in tables:
        text = shop.query(f"select * from {name}").astype(str).to_csv()
        assert not [id for id in erased[:20] if id in text], name
    kept = shop.table(LOG)
    assert (len(kept), kept["erased_at"].count()) == (len(log), len(erased))
    assert kept["expected_cost"].sum() == pytest.approx(log["expected_cost"].sum())

    after = shop.table("churn_round_results").query("not is_total").iloc[0]
    assert after[["cost", "customers_treated"]].tolist() == pytest.approx(
        before[["cost", "customers_treated"]].tolist()
    )
    assert after["retention"] == pytest.approx(before["retention"], abs=0.015)
    assert not set(vanished) & set(shop.working("churn_uplift_training")["customer_id"])
    page = render(shop.report_tables())
    assert "returns" in page
    assert "C000" not in page


def test_an_id_that_yaml_would_change_is_refused(project, monkeypatch):
    arguments = ["run-operation", "churn_erase_customers", "--args"]
    for ids in ("[007]", "[1.10]", "a", "[]"):
        monkeypatch.setattr("sys.argv", ["dbt", *arguments, f"{{customer_ids: {ids}}}"])
        with pytest.raises(RunFailed, match=r"in quotes|needs a list"):
            project.dbt(*arguments, f"{{customer_ids: {ids}}}")
    monkeypatch.setattr("sys.argv", ["dbt", *arguments, "{customer_ids: [7, 12]}"])
    project.dbt(*arguments, "{customer_ids: [7, 12]}")
    assert "Erased 2 ids" in project.log


@on_duckdb
def test_a_renamed_offer_keeps_its_history_and_a_changed_one_stops(previewed):
    offers = CATALOGUE.assign(discount_rate=[0, 0, 0.2])
    shop = previewed.load(treatments=offers)
    log = shop.run(DECIDE, issue=True, **MARCH | {"budget": 400}).table(LOG)
    assert json.loads(log["treatment_terms"][0])["discount"]["discount_rate"] == 0.2
    shop.load(contacts=contacts_for(log, "2025-03-02"), treatments=offers.assign(cost=[1, 2, 3]))
    shop.run(DECIDE, **MARCH)

    cut = offers.assign(discount_rate=[0, 0, 0.02])
    message = shop.load(treatments=cut).refusal(DECIDE, **MARCH)
    assert "last issued with discount_rate 0.2" in message
    assert "give it a new name" in message
    shop.run(DECIDE, same_treatments={"Discount": {"discount_rate": 0.02}}, **MARCH)
    shop.load(treatments=cut.replace({"discount": "small discount"})).run(DECIDE, **MARCH)
    renamed = {"renamed_treatments": {"Discount": "small discount"}}
    assert "'small discount' was last issued" in shop.refusal(
        "+churn_decide_checks", **renamed, **APRIL
    )

    shop.load(treatments=offers.replace({"discount": "small discount"}))
    shop.run("+churn_decide_checks", **renamed, **APRIL)
    assert "discount" not in set(shop.working("churn_arms")["treatment"])
    delivery = shop.table("churn_round_delivery").set_index("treatment")
    assert delivery.loc["small discount", "delivered"] == (log["treatment"] == "discount").sum() > 0
    chances = json.loads(shop.working("churn_earlier_rounds")["arm_probabilities"][0])
    assert list(chances) == ["control", "call", "small discount", "email"]
    assert_same(shop.table(LOG), log)
    typo = {"discount": "smal discount"}
    assert "not in the treatments input" in shop.refusal(
        "+churn_input_checks", renamed_treatments=typo
    )


def test_a_round_sent_in_the_morning_of_another_zone_is_delivered(warehouse):
    shop = small_shop(warehouse)
    log = shop.run(ROUND, issue=True, **NOVEMBER).table(LOG)
    shop.load(contacts=contacts_for(log, "2024-11-01 09:00+10:00"))
    learning = "+churn_round_delivery +churn_uplift_training churn_issued_assignments"

    for zone, sent_at in [(None, "2024-10-31 23:00"), ("Australia/Brisbane", "2024-11-01 09:00")]:
        delivery = shop.run(learning, timezone=zone).table("churn_round_delivery")
        assert set(shop.working("churn_stg_contacts")["contacted_at"]) == {pd.Timestamp(sent_at)}
        assert delivery["delivered"].sum() == delivery["issued"].sum() == len(treated(log))
        assert shop.table(SEND_LIST)["is_delivered"].all()
        training = shop.working("churn_uplift_training")
        assert set(training["reference_date"]) == {pd.Timestamp("2024-11-01")}
        assert not training["feature__earlier_contacts"].any()
    assert "Australia/Brisbane" in shop.refusal("churn_settings", timezone="UTC+10")


def test_results_allow_for_unsent_offers_and_a_short_cooldown(project):
    shop, settings = small_shop(project, 1500), NOVEMBER | {"budget": 900, "cooldown_days": 20}
    first = shop.run(ROUND, issue=True, **settings).table(LOG)
    emailed = first.query("treatment == 'email'")
    shop.load(contacts=contacts_for(emailed, "2024-11-02 10:00"))

    def holdout_counts():
        outcomes = shop.run("+churn_round_results").working("churn_round_outcomes")
        return outcomes.query("is_holdout")["programme_probability"].any()

    assert holdout_counts()
    result = shop.table("churn_round_results").query("not is_total").iloc[0]
    assert result[["customers_treated", "cost"]].tolist() == [len(emailed), 0.5 * len(emailed)]
    shop.run(ROUND, issue=True, **settings | {"reference_date": "2024-12-15"})
    assert not holdout_counts()


def test_a_round_whose_window_falls_in_a_gap_is_unmeasured_but_keeps_its_cost(warehouse):
    shop, events = small_shop(warehouse), marketplace(400).events
    issued = shop.run(ROUND, issue=True, **MARCH | {"reference_date": "2024-10-01"}).table(LOG)
    shop.load(events=events[~events["event_at"].between("2024-11-01", "2024-11-25")])
    shop.run("+churn_round_results", **MARCH | {"reference_date": "2025-05-01"})
    (result,) = shop.table("churn_round_results").itertuples()
    assert pd.isna(result.net_profit)
    assert result.note == (
        "its outcomes are missing, or the data does not cover its window and the one before"
    )
    assert result.cost == pytest.approx(float(treated(issued)["expected_cost"].sum()))


def test_forgetting_the_inputs_does_not_put_the_demo_in_place_of_a_real_round(previewed):
    listed = previewed.run(DECIDE, issue=True, **MARCH).table(SEND_LIST)
    previewed.inputs = {}
    assert "This schema has real rounds" in previewed.refusal("*")
    assert_same(previewed.table(SEND_LIST), listed)
