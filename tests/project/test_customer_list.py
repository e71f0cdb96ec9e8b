"""A table of customers with a churn column, and prepared tables with rows that came twice."""

import pandas as pd
import pytest

from tests.harness import assert_same
from tests.rounds import LOG, ROUND, treated
from tests.samples import CATALOGUE, FEATURES, campaign

PAST = campaign(1500)
LISTED = PAST[FEATURES].assign(
    customerID=PAST["customer_id"], Churn=PAST["retained"].map({0: "Yes", 1: "No"})
)


def test_a_churn_column_gives_risks_and_a_pilot_among_those_who_stayed(warehouse):
    warehouse.load(observations=LISTED, treatments=CATALOGUE)
    warehouse.run(feature_columns=FEATURES, default_value=100, budget=500)
    scores = warehouse.table("churn_scores")
    assert scores["customer_id"].tolist() == PAST["customer_id"].tolist()
    assert scores["churn_probability"].mean() == pytest.approx(
        1 - PAST["retained"].mean(), abs=0.01
    )
    assert scores["churn_probability"].corr(PAST["true_untreated"]) < -0.8
    assignments = warehouse.table("churn_assignments")
    assert set(treated(assignments)["reason"]) == {"pilot"}
    assert (assignments["reason"] == "already churned").equals(PAST["retained"] == 0)


def test_a_closed_pilot_whose_outcomes_were_not_appended_keeps_its_cost(warehouse):
    settings = {"feature_columns": FEATURES, "default_value": 100, "budget": 500}
    warehouse.load(observations=LISTED, treatments=CATALOGUE)
    warehouse.run(ROUND, issue=True, reference_date="2024-10-01", **settings)

    def results(date):
        warehouse.run("+churn_round_results", reference_date=date, **settings)
        return warehouse.table("churn_round_results")

    assert results("2024-11-01").empty
    (result,) = results("2025-06-01").itertuples()
    assert "its outcomes are missing" in result.note
    assert result.cost == pytest.approx(float(treated(warehouse.table(LOG))["expected_cost"].sum()))


@pytest.mark.parametrize(
    ("name", "ours", "is_refused"),
    [
        ("Churn", "retained", True),
        ("hasCancelled", "retained", True),
        ("is_active", "churned", True),
        ("not_churned", "retained", False),
        ("Exited", "churned", False),
    ],
)
def test_an_outcome_mapped_against_its_name_is_refused(project, name, ours, is_refused):
    project.load(observations=LISTED.rename(columns={"Churn": name}))
    settings = {"feature_columns": FEATURES, "columns": {"observations": {ours: name}}}
    if is_refused:
        assert "its name says the opposite" in project.refusal("+churn_run", **settings)
    else:
        read = project.run("+churn_observations", **settings).working("churn_observations")
        assert read["retained"].equals((PAST["retained"] ^ (ours == "retained")).astype("int32"))


def observed(warehouse, rows):
    warehouse.load(observations=rows).run("+churn_timeline_checks", feature_columns=FEATURES)
    return warehouse.working("churn_observations")


def test_a_customer_and_date_count_once(warehouse):
    dated = PAST.assign(reference_date="2025-01-01")
    clean = observed(warehouse, dated)
    winners = dated.query("treatment == 'email' and retained == 1")
    assert_same(
        observed(warehouse, pd.concat([dated, winners, dated.assign(retained=None)])), clean
    )

    in_both = dated.query("treatment == 'control'")[:50].assign(treatment="email")
    read = observed(warehouse, pd.concat([dated, in_both]))
    assert read.query("retained.isna()")["customer_id"].tolist() == in_both["customer_id"].tolist()

    warehouse.load(observations=pd.concat([dated, winners.assign(retained=0)]))
    assert "has rows that differ" in warehouse.refusal("+churn_run", feature_columns=FEATURES)


def test_without_ids_a_reload_is_told_from_people_who_look_alike(warehouse):
    alike = PAST[[*FEATURES, "treatment", "retained"]].round(1)
    clean = observed(warehouse, alike)
    assert len(clean) == len(alike) > len(alike.drop_duplicates()) + 50
    assert_same(observed(warehouse, pd.concat([alike, alike])), clean)

    warehouse.load(observations=pd.concat([alike, alike[:700]]))
    message = warehouse.refusal("+churn_timeline_checks", feature_columns=FEATURES)
    assert "part of it was loaded twice" in message


def test_consent_in_a_list_of_customers_is_not_passed_over(project):
    listed = LISTED.assign(IsContactable=False)
    settings = {"feature_columns": FEATURES, "default_value": 100, "budget": 500}
    project.load(observations=listed, treatments=CATALOGUE)
    assert "as churn_inputs.customers too" in project.refusal("+churn_run", **settings)
    project.load(customers=listed).run("+churn_assignments", **settings)
    assert treated(project.table("churn_assignments")).empty
