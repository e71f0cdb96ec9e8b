import numpy as np
import pandas as pd
import pytest

from churn_bandit.errors import ChurnError
from churn_bandit.report.page import render
from tests.browser import look_at
from tests.harness import RunFailed
from tests.outcomes import played, results_of
from tests.rounds import APRIL, MARCH, ROUND, SEND_LIST, contacts_for, everyone, small_shop
from tests.samples import CATALOGUE, FEATURES, campaign

NAME = "<script>document.body.remove()</script> $5 or $10 'off'"


def test_a_useless_campaign_is_inconclusive_and_its_name_stays_text(project):
    with pytest.raises(ChurnError, match="run dbt build first"):
        project.report_tables()
    past = campaign(5000, effect=0).replace({"treatment": {"email": NAME}})
    project.load(observations=past, treatments=pd.DataFrame({"treatment": [NAME], "cost": [1]}))
    project.run(feature_columns=FEATURES, default_value=100, budget=1000)
    effect = project.table("churn_treatment_effects").iloc[0]
    assert effect["naive_difference"] < -0.1
    assert effect["note"] == "inconclusive"

    page = render(project.report_tables())
    for width in (375, 1200):
        seen = look_at(page, project.folder, width)
        assert "The evidence is inconclusive" in seen["text"]
        assert seen["answers_end"] < 600
        assert NAME in seen["text"]
        assert seen["images"] > 8
        assert [seen[key] for key in ("scripts", "broken_images", "remote", "overflow")] == [0] * 4


def test_all_of_ten_offers_are_charted_and_the_dearest_comes_first(project):
    past, names = campaign(12_000, targeting=0), [f"offer {letter}" for letter in "abcdefghij"]
    offer = np.random.default_rng(0).choice(names, len(past), p=[0.106] * 9 + [0.046])
    past["treatment"] = past["treatment"].where(past["treatment"] == "control", offer)
    costs = pd.DataFrame({"treatment": names, "cost": [90] * 9 + [1]})
    project.load(observations=past, treatments=costs)
    page = render(
        project.run(feature_columns=FEATURES, default_value=100, budget=900).report_tables()
    )
    assert "<details open><summary>offer j" in page
    assert all(f"<summary>{name} " in page for name in names)
    assert page.count("Chart: Customers saved") == 10


def test_pilots_and_unmeasured_rounds_are_shown_apart_from_the_planned_rounds(project):
    project.load(observations=campaign(2000), treatments=CATALOGUE.head(1))
    tables = project.run(feature_columns=FEATURES, default_value=100, budget=100).report_tables()
    pilot = played(0, effect=-0.3).assign(is_pilot=True)
    tiny = played(2, rows=60, date="2025-03-01")
    results = results_of(pd.concat([pilot, played(1, date="2025-02-01"), tiny]))
    results["reference_date"] = results["reference_date"].dt.strftime("%Y-%m-%d")
    results = results.reset_index(drop=True)
    page = render(tables | {"round_results": results})
    lost, earned, *_ = results["net_profit"]
    assert f"<b>{earned:,.0f}</b> after costs, measured in 1 planned round." in page
    assert f"netted \N{MINUS SIGN}{-lost:,.0f} besides" in page
    assert page.count("<small>pilot</small>") == 1
    driven_away = -results["customers_saved"].iloc[:2].sum()
    assert f"lost {driven_away:,.0f} customers who would have stayed" in page
    left_out = f"1 closed round that could not be measured, at a cost of {tiny['cost'].sum():.0f}."
    assert left_out in page
    assert "the round of 2025-03-01 (too few comparable customers to tell)" in page
    assert "the measured rounds, pilots included," in page
    unclear = results_of(played(2, effect=0.02, rows=1500))
    unclear["reference_date"] = unclear["reference_date"].dt.strftime("%Y-%m-%d")
    assert unclear["customers_saved"].iloc[0] < 0
    assert "no clear difference" in render(tables | {"round_results": unclear.reset_index()})
    alone = render(tables | {"round_results": results.dropna(subset="note")})
    assert left_out in alone
    assert "<b>Unknown</b></p>" in alone


def test_a_suspect_feature_and_the_reasons_for_no_contact_are_put_in_plain_words(project):
    past = campaign(3000)
    is_mislabelled = np.arange(len(past)) % 40 == 0
    past["was_mailed"] = (past["treatment"] == "email") ^ is_mislabelled
    project.load(observations=past, treatments=CATALOGUE.head(1))
    project.run(feature_columns=[*FEATURES, "was_mailed"], default_value=100, budget=1000)
    page = render(project.report_tables())
    assert "The feature “was mailed” all but determines who was treated" in page
    left_out = (
        project.table("churn_assignments").query("reason == 'exploration'")["priority"].isna()
    )
    assert f"left out by lot, to learn ({left_out.sum():,})" in page


def warned(project):
    outcome = project.dbt("test", "--select", "churn_alerts")
    return {one.node.name for one in outcome.result.results if one.status == "warn"}


def test_a_poor_verdict_and_an_old_fit_each_warn(project):
    past = campaign(5000, effect=0)
    project.load(observations=past, treatments=CATALOGUE.head(1))
    settings = {"feature_columns": FEATURES, "default_value": 100, "budget": 1000}
    project.run(**settings, reference_date="2025-01-01")
    assert warned(project) == {"churn_verdict_is_not_poor"}
    for date, is_old in (("2025-05-01", False), ("2025-05-02", True)):
        project.dbt("run", "--exclude", "tag:churn_train", **settings, reference_date=date)
        assert ("churn_fit_is_recent" in warned(project)) == is_old
    page = render(project.report_tables())
    assert "The fit was made 121 days before this round" in page
    assert "<details open><summary>Are the fits sound?" in page
    with pytest.raises(RunFailed):
        project.dbt("test", "--select", "churn_alerts", "--warn-error")


def test_an_undelivered_round_warns_until_its_contacts_are_loaded_and_strays_are_counted(warehouse):
    project = small_shop(warehouse)
    project.load(
        contacts=everyone()
        .head(1)
        .assign(treatment="call", contacted_at=pd.Timestamp("2024-01-02"))
    )
    issued = project.run(ROUND, issue=True, **MARCH).table(SEND_LIST)
    project.run(**APRIL)
    assert warned(project) == {"churn_rounds_were_delivered"}
    assert "The round of 2025-03-01 issued" in render(project.report_tables())
    project.load(contacts=contacts_for(issued, "2025-03-02")).run(**APRIL)
    assert warned(project) == set()

    resting = project.table("churn_assignment_log").query("is_resting and treatment == 'control'")
    strays = resting[["customer_id"]].assign(
        treatment="call", contacted_at=pd.Timestamp("2025-03-02")
    )
    twice = contacts_for(issued, "2025-03-02").head(2).assign(treatment="letter")
    project.load(contacts=pd.concat([contacts_for(issued, "2025-03-02"), strays, twice]))
    found = project.run("+churn_data_quality", **APRIL).table("churn_data_quality")
    counts = found.set_index("issue")["row_count"]
    assert counts["sent to a control of a round"] == len(strays) > 0
    assert "two treatments on one day" not in counts


def test_the_browser_would_notice_a_fault(tmp_path):
    page = '<script></script><img src="data:,"><a href="x" style="display:block;width:900px">x</a>'
    seen = look_at(page, tmp_path, 375)
    assert min(seen[key] for key in ("scripts", "broken_images", "remote", "overflow")) > 0
