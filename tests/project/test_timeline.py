import pandas as pd
import pytest

from churn_bandit.report.page import render
from tests.harness import assert_same
from tests.pandas_timeline import timeline
from tests.samples import marketplace


@pytest.mark.parametrize("date", ["2025-05-01", "2024-12-31"])
def test_timeline_equals_an_independent_computation(project, date):
    shop = marketplace()
    project.load(events=shop.events, products=shop.products)
    project.run("+churn_features +churn_targets", reference_date=date)

    events = shop.events.merge(shop.products)
    events["is_trade"] = events["event_type"] == "buy_order"
    events["value"] = events["quantity"] * events["price"]
    dates = [pd.Timestamp(date) - pd.DateOffset(months=back) for back in range(20)]
    expected = pd.concat(
        timeline(events, day) for day in dates if day >= pd.Timestamp("2024-05-01")
    )
    expected = expected.sort_values(["customer_id", "reference_date"], ignore_index=True)

    built = project.table("churn_features").merge(project.table("churn_targets"))
    assert built.pop("churn_kind").notna().equals(built["churned"].eq(1).fillna(False).astype(bool))
    assert_same(built.astype({"churned": float}), expected, check_like=True)
    assert_same(
        project.table("churn_active_clients"),
        expected[["customer_id", "reference_date"]].assign(total_bought=expected["amount_bought"]),
    )


def test_bare_purchases_give_risk_scores_and_only_the_features_they_can(project):
    events = marketplace().events.query("quantity > 0 and event_at < '2024-10-01'")
    project.load(events=events[["customer_id", "event_at"]].assign(amount=35)).run()

    features = project.table("churn_features")
    assert "purchases" in features
    assert not {"distinct_products", "distinct_sellers", "earlier_contacts"} & set(features)
    scores = project.table("churn_scores")
    assert set(scores["learner"]) == {"logistic_regression"}
    assert not scores["is_validated_out_of_time"].any()
    assert "not validated out of time" in project.log
    assignments = project.table("churn_assignments")
    assert len(assignments) == len(scores)
    assert set(zip(assignments["treatment"], assignments["reason"], strict=True)) == {
        ("control", "no treatments")
    }
    assert "everyone is assigned control" in project.log
    page = render(project.report_tables())
    assert "Contact nobody" in page
    assert "No evidence yet" in page
