import numpy as np
import pandas as pd
import pytest

from churn_bandit.stats.encoding import Encoder
from tests.harness import assert_same
from tests.moments import assert_reads_moments
from tests.samples import FEATURES, campaign, log_inputs

TRAINING = "+churn_uplift_training +churn_features +churn_data_quality"


def numbered(frame):
    return frame.assign(customer_id=frame["customer_id"].str[1:].astype(int))


def test_an_untidy_log_gives_the_clean_result_and_its_oddities_are_counted(warehouse):
    inputs = log_inputs(customers=300)
    events, contacts = numbered(inputs["events"]), numbered(inputs["contacts"])
    warehouse.load(**inputs | {"events": events, "contacts": contacts}).run(TRAINING)
    clean = warehouse.working("churn_uplift_training"), warehouse.table("churn_features")
    assert len(clean[0]) > 100

    first = events.head(1)
    strays = [first.assign(event_at=pd.Timestamp(year)) for year in ("1900", "2099")]
    untidy = pd.concat([events, first.assign(customer_id=np.nan), *strays])
    untidy["event_at"] = untidy["event_at"].dt.tz_localize("UTC").dt.tz_convert("Etc/GMT-9")
    untidy["event_type"] = untidy["event_type"].str.upper()
    stranger = contacts.head(1).assign(customer_id=10**6, treatment="fax")
    shouted = pd.concat([contacts, stranger])
    warehouse.load(
        events=untidy.rename(columns={"customer_id": "Customer ID", "event_at": "select"}),
        contacts=shouted.assign(
            customer_id=shouted["customer_id"].astype(str) + ".0",
            treatment=" " + shouted["treatment"].str.title() + " ",
        ),
        products=pd.concat([inputs["products"], inputs["products"].head(1)]),
    ).run(TRAINING, columns={"events": {"event_at": "select"}})
    assert_same(warehouse.working("churn_uplift_training"), clean[0])
    assert_same(warehouse.table("churn_features"), clean[1])

    found = warehouse.query("select * from churn_data_quality").set_index("issue")
    assert found.loc["no date, or one before 1971 or in the future", "row_count"] == 2
    assert found.loc["no customer", "row_count"] == 1
    assert found.loc["returns", "row_count"] == (events["quantity"] < 0).sum()
    assert found.loc["treatment not in the catalogue", "example"] == "Fax"
    assert found.loc["key repeated exactly", "example"] == "P000"
    assert found.loc["customer was not active", "row_count"] >= 1


def test_leading_zeros_count_and_an_unknown_product_is_kept(project):
    inputs = log_inputs(customers=300)
    events = inputs["events"].replace({"customer_id": {"C0000003": "007", "C0000004": "7"}})
    extra = events.head(2).assign(customer_id=["007", "7"])
    project.load(
        **inputs | {"events": pd.concat([events, extra]), "products": inputs["products"][1:]}
    )
    project.run("+churn_data_quality +churn_first_seen")
    assert {"007", "7"} <= set(project.working("churn_first_seen")["customer_id"])
    found = project.query("select * from churn_data_quality").set_index("issue")
    assert found.loc["unknown product", "example"] == "P000"
    assert len(project.working("churn_events")) == len(events) + 2


@pytest.mark.parametrize("spellings", [(False, True), ("No", " yes"), (0.0, 1.0)])
def test_outcomes_and_numbered_treatments_in_any_spelling(project, spellings):
    past = campaign(200)
    untidy = past.assign(
        retained=np.array(spellings)[past["retained"]],
        treatment=1.0 * (past["treatment"] == "email"),
    )
    project.load(observations=untidy)
    project.run("+churn_observations", feature_columns=FEATURES, control_treatment=0)
    read = project.working("churn_observations")
    assert read["retained"].tolist() == past["retained"].tolist()
    assert (
        read["treatment"].tolist() == past["treatment"].map({"control": "0", "email": "1"}).tolist()
    )


def test_useless_features_add_nothing_and_wild_ones_are_tamed():
    clean = campaign()[FEATURES]
    padded = clean.assign(empty=np.nan, same=1, ticket=[f"t{row // 2}" for row in clean.index])
    assert (Encoder.fit(padded).transform(padded) == Encoder.fit(clean).transform(clean)).all()
    wild = clean.copy()
    wild.loc[:99, "fit"] = [np.inf, -np.inf, 1e308, -1e308] * 25
    encoder = Encoder.fit(wild)
    encoded = encoder.transform(wild)[100:, encoder.names.index("fit")]
    assert np.corrcoef(encoded, clean["fit"][100:])[0, 1] > 0.95


def test_a_feature_that_gives_the_answer_away_is_named(project):
    past = campaign(1000)
    past["status"] = np.where(past["retained"], "open", "closed")
    project.load(observations=past.assign(mailings=past["treatment"] == "email", same=1))
    message = project.refusal("+churn_risk_fit", feature_columns=["risk", "Status"])
    assert "The feature status all but determines who stayed" in message

    project.run("+churn_fit_diagnostics", feature_columns=["risk", "mailings", "same"])
    notes = project.query("select * from main_churn_work.churn_fit_diagnostics")
    assert notes.query("stage == 'features'")[["metric", "subject"]].to_numpy().tolist() == [
        ["feature_unused", "same"],
        ["determines_treatment", "mailings"],
    ]


def test_attributes_are_joined_as_of_each_date_or_only_when_named(project):
    inputs = log_inputs(customers=300)
    today = pd.DataFrame({"customer_id": inputs["events"]["customer_id"].unique()}).assign(
        Plan="gold", status="closed", tenure_days=3
    )
    project.load(**inputs, customers=today)
    assert "status" not in project.run("+churn_features").table("churn_features")
    features = project.run("+churn_features", customer_attributes=["plan"]).table("churn_features")
    assert set(features["plan"]) == {"gold"}
    assert "status" not in features

    versions = [
        today.assign(
            valid_from="2024-07-15", Plan="basic", valid_to="2024-12-01", is_current=False
        ),
        today.assign(valid_from="2024-12-01", is_current=True),
    ]
    features = (
        project.load(customers=pd.concat(versions)).run("+churn_features").table("churn_features")
    )
    plans = features.fillna({"plan": "unknown"}).groupby("reference_date")["plan"].agg(set)
    assert plans[["2024-07-01", "2024-12-01", "2025-01-01"]].tolist() == [
        {"unknown"},
        {"basic"},
        {"gold"},
    ]
    assert "customers_tenure_days" in features
    assert not {"valid_to", "is_current"} & set(features)

    project.load(customers=pd.concat([today, today.assign(is_contactable=False)]))
    assert "In the customers input, column customer_id" in project.refusal("+churn_run")


def test_a_large_history_is_sampled_and_keeps_its_rare_treatment(project):
    arms = np.repeat(["control", "email", "call", "gift"], [400_000, 150_000, 40_000, 50])
    project.load(
        observations=pd.DataFrame({"treatment": arms, "retained": 1, "x": 0}).assign(
            customer_id=range(len(arms))
        )
    )
    project.run("+churn_uplift_training +churn_risk_training", feature_columns=["x"])
    kept = project.working("churn_uplift_training")["treatment"].value_counts()
    assert kept[["gift", "call"]].tolist() == [50, 40_000]
    assert kept[["control", "email"]].tolist() == pytest.approx([130_000] * 2, rel=0.01)
    assert len(project.working("churn_risk_training")) == pytest.approx(120_000, rel=0.01)


def test_a_quote_mark_in_a_column_name(warehouse):
    past = campaign(200).rename(columns={"risk": 'screen 15"'})
    warehouse.load(observations=past).run("+churn_current_features", feature_columns=['screen 15"'])
    assert warehouse.working("churn_current_features")['feature__screen_15"'].equals(
        past['screen 15"']
    )


def test_a_level_that_singles_out_one_customer_is_never_named():
    rows = pd.DataFrame({"email": ["ann@example.com"] * 40 + ["unknown"] * 40 + ["none"] * 40})
    customers = [0] * 40 + list(range(1, 81))
    assert Encoder.fit(rows, customers).names == ["email is none", "email is unknown"]


def test_moments_as_text(warehouse):
    assert_reads_moments(warehouse)
