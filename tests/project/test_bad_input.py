import pandas as pd
import pytest

from tests.harness import Project, RunFailed
from tests.samples import FEATURES, campaign, log_inputs


@pytest.fixture
def shop(project):
    return project.load(**log_inputs(customers=200))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": -1}, "churn_budget is '-1': set it to a number of at least 0"),
        ({"budget": "lots"}, "churn_budget is 'lots'"),
        ({"window_months": 1.5}, "set it to a whole number from 1 to 36"),
        ({"margin_rate": 30}, "from 0 to 1"),
        ({"reference_date": "2025-02-30"}, "a date such as"),
        ({"reference_date": "2025-01-01'; drop table x"}, "a date such as"),
        ({"propensity_method": "cut"}, "clip or trim"),
        ({"propensity_bounds": [0.9, 0.1]}, "a lower and an upper"),
        ({"budjet": 5}, "did you mean churn_budget?"),
        ({"margin": 0.3}, "did you mean churn_margin_rate?"),
        ({"columns": {"event": {}}}, "churn_columns.event is not an input"),
        ({"columns": {"events": {"user": "customer_id"}}}, "events.user is not a column of ours"),
        ({"columns": {"events": {"amount": "total"}}}, "has no column total"),
        ({"purchase_events": ["it's bought"]}, "such as 'buy_order'"),
        ({"reference_date": "2026-01-01"}, "everyone would look like a churner"),
        ({"end_reasons": {"incidental": ["moved"]}}, "write your end_reason first"),
        ({"customer_attributes": ["plan"]}, "set churn_inputs.customers"),
        ({"window_months": 12}, "too little history"),
    ],
)
def test_a_bad_setting_is_named_with_its_fix(shop, settings, message):
    assert message in shop.refusal("+churn_timeline_checks", **settings)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("events", lambda rows: rows.drop(columns="event_at"), "has no column event_at"),
        ("events", lambda rows: rows.head(0), "The events input is empty"),
        ("events", lambda rows: rows.assign(event_at="soon"), "has the value 'soon'"),
        ("events", lambda rows: rows.assign(quantity="1,5"), "column quantity has the value '1,5'"),
        (
            "products",
            lambda rows: pd.concat([rows, rows.tail(1).assign(price=1)]),
            "'P599' on rows that differ",
        ),
        ("treatments", lambda rows: rows.assign(discount_rate=10), "0.1 is 10% off"),
        (
            "treatments",
            lambda rows: rows.assign(treatment=["Call", "call ", "x"]),
            "on rows that differ",
        ),
        (
            "treatments",
            lambda rows: rows.assign(treatment=["a", "b", "Total"]),
            "spreadsheet's sum",
        ),
        ("contacts", lambda rows: rows.assign(probability=0), "probability has the value 0"),
        ("contacts", lambda rows: rows.assign(probability=1.5), "probability has the value 1.5"),
        ("contacts", lambda rows: rows.assign(treatment=rows.index % 60), "the limit is 50"),
        ("events", lambda rows: rows[rows["event_at"] < "2025-02-01"], "has stopped loading"),
    ],
)
def test_a_bad_table_is_named_with_its_fix(shop, name, spoil, message):
    shop.load(**{name: spoil(log_inputs(customers=200)[name])})
    assert message in shop.refusal("+churn_timeline_checks")


def test_a_missing_table_is_named(shop):
    shop.query("drop table raw.events")
    assert "raw.events, is not a table or view" in shop.refusal("+churn_stg_events")


def test_having_nobody_active_is_an_error(shop):
    assert "nobody to decide on" in shop.refusal("+churn_timeline_checks", active_amount=1e9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "churn_feature_columns is not set"),
        ({"feature_columns": ["risk", "Retained"]}, "cannot be a feature"),
        ({"feature_columns": [f"f{number}" for number in range(301)]}, "the limit is 300"),
        ({"feature_columns": ["age"]}, "has no column age"),
        ({"feature_columns": FEATURES, "control_treatment": "none"}, "one of control, email"),
    ],
)
def test_a_prepared_table_needs_features_and_controls(project, settings, message):
    assert message in project.load(observations=campaign(100)).refusal("+churn_run", **settings)


def test_a_database_file_with_a_reserved_name_is_refused(project, monkeypatch):
    monkeypatch.setattr(
        Project, "environment", {"CHURN_DUCKDB_PATH": f"{project.folder}/main.duckdb"}
    )
    with pytest.raises(RunFailed, match="give the database file another name"):
        project.dbt("run", "--select", "churn_settings", "--state", str(project.folder))
