import io

import pandas as pd
import pytest

from churn_bandit.simulation.telecom import END_REASONS, simulate_telecom
from tests.harness import assert_same

DATE = "2025-01-31"
SUBSCRIPTIONS = pd.read_csv(
    io.StringIO("""customer_id,started_at,ended_at,end_reason,monthly_price,notice_at,contract_ends_at
stays,2024-01-01,,,30,,2025-03-02
changes plan,2024-01-01,2025-02-10,upgrade,30,,
changes plan,2025-02-10,,,50,,
renews next day,2024-01-01,2025-02-28,,30,,
renews next day,2025-03-01,9999-12-31,,30,,
came back,2023-01-01,2023-06-01,cancelled,10,,
came back,2024-06-01,,,30,,
two lines,2024-01-01,2025-02-05,cancelled,30,2025-01-05,
two lines,2024-03-01,,,15,,
cancels,2024-01-01,2025-02-20,Too Dear,30,2025-02-01,
gave notice,2024-01-01,2025-02-20,cancelled,30,2025-01-20,
moves,2024-01-01,2025-02-10, MOVED ,30,,
does not pay,2024-01-01,2025-02-28,non-payment,30,,
left before,2024-01-01,2025-01-31,cancelled,30,,
starts later,2025-02-01,,,30,,
""")
)
SETTINGS = {"reference_date": DATE, "window_months": 1, "end_reasons": END_REASONS}


def on_the_date(project, name):
    rows = project.table(name)
    return rows[rows["reference_date"] == DATE].set_index("customer_id")


def test_who_is_active_who_churned_and_why(warehouse):
    warehouse.load(subscriptions=SUBSCRIPTIONS)
    warehouse.run("+churn_features +churn_targets +churn_data_quality", **SETTINGS)
    targets = on_the_date(warehouse, "churn_targets")
    assert targets["churned"].tolist() == targets["churn_kind"].notna().tolist()
    assert targets["churn_kind"].fillna("stayed").to_dict() == {
        **dict.fromkeys(
            ["stays", "changes plan", "renews next day", "came back", "two lines"], "stayed"
        ),
        "cancels": "deliberate",
        "gave notice": "deliberate",
        "moves": "incidental",
        "does not pay": "involuntary",
    }
    features = on_the_date(warehouse, "churn_features")
    assert features.index[features["has_given_notice"] == 1].tolist() == ["gave notice"]
    assert features.index[features["earlier_lapses"] == 1].tolist() == ["came back"]
    assert features.loc[["two lines", "changes plan"], "monthly_price"].tolist() == [45, 30]
    assert features.loc["stays", ["days_to_contract_end", "subscription_tenure_days"]].tolist() == [
        30,
        396,
    ]
    assert on_the_date(warehouse, "churn_active_clients").loc[
        "stays", "total_bought"
    ] == pytest.approx(30)
    assert "Too Dear" in set(warehouse.table("churn_data_quality")["example"])

    is_later = SUBSCRIPTIONS[["ended_at", "notice_at"]].fillna("") > DATE
    known = SUBSCRIPTIONS.mask(is_later.reindex_like(SUBSCRIPTIONS).eq(True))
    warehouse.load(subscriptions=known[known["started_at"] <= DATE]).run(
        "+churn_features", **SETTINGS
    )
    assert_same(on_the_date(warehouse, "churn_features"), features)


def test_revenue_counts_the_days_in_force_at_each_price(warehouse):
    windows = """(
        select customer_id, timestamp '2025-02-01' as window_start, date '2025-03-01' as window_end
        from {{ ref('churn_first_seen') }}
    )"""
    warehouse.load(subscriptions=SUBSCRIPTIONS).run("+churn_first_seen", **SETTINGS)
    query = f"with windows as {windows} {{{{ churn_revenue('windows') }}}}"
    [compiled] = warehouse.dbt("compile", "--inline", query, **SETTINGS).result.results
    revenue = warehouse.query(compiled.node.compiled_code).set_index("customer_id")["revenue"]
    price_days = (revenue * 365.25 / 12).round()
    assert price_days[["stays", "changes plan", "two lines", "moves"]].tolist() == [
        *(28 * 30, 9 * 30 + 19 * 50, 4 * 30 + 28 * 15, 9 * 30)
    ]
    assert "left before" not in revenue


def test_a_weekly_product_has_a_window_in_days(project):
    project.load(subscriptions=SUBSCRIPTIONS).run("+churn_targets", window_days=7, **SETTINGS)
    assert on_the_date(project, "churn_targets")["churned"].tolist() == [0] * 9
    assert (
        project.table("churn_targets")["reference_date"]
        .drop_duplicates()
        .nlargest(2)
        .diff()
        .iloc[1]
        .days
        == -7
    )


def test_a_subscription_that_ends_before_it_starts_is_refused(project):
    project.load(subscriptions=SUBSCRIPTIONS.fillna({"ended_at": "1900-01-01"}))
    assert "column ended_at has the value 1900-01-01" in project.refusal("+churn_run")


def test_a_simulated_telecom_earns_more_than_by_chasing_the_highest_risks(project):
    telecom, budget = simulate_telecom(16_000), 8000
    catalogue = pd.DataFrame({"treatment": ["email", "call", "home visit"], "cost": [0.5, 6, 15]})
    project.load(
        subscriptions=telecom.subscriptions,
        events=telecom.events,
        contacts=telecom.contacts,
        treatments=catalogue,
    )
    project.dbt("build", end_reasons=END_REASONS, margin_rate=0.4, budget=budget, cooldown_days=90)
    assignments = project.table("churn_assignments")
    under_notice = ~assignments["customer_id"].isin(telecom.truth["customer_id"])
    assert set(assignments.loc[under_notice, "reason"]) == {"gave notice"}

    offers = (
        telecom.truth.merge(catalogue)
        .merge(assignments, on="customer_id", suffixes=("", "_assigned"))
        .merge(project.table("churn_scores")[["customer_id", "churn_probability"]])
        .sort_values("churn_probability", ascending=False)
        .eval("profit = true_uplift * lifetime_value - cost")
    )
    ours = offers.query("treatment == treatment_assigned")["profit"].sum()
    by_risk = max(
        rows.loc[rows["cost"].cumsum() <= budget, "profit"].sum()
        for _, rows in offers.groupby("treatment")
    )
    print(f"true profit: ours {ours:.0f}, highest risks with their best treatment {by_risk:.0f}")
    assert ours > 1.5 * by_risk > 0

    posteriors = project.table("churn_uplift_posteriors").merge(telecom.truth)
    assert posteriors["retention_if_untreated"].mean() == pytest.approx(
        posteriors["true_retention_if_untreated"].mean(), abs=0.02
    )
    rates = project.table("churn_rates").mean(numeric_only=True)
    assert rates["deliberate_rate"] > rates["involuntary_rate"] > rates["incidental_rate"] > 0.01


def test_old_states_failed_sign_ups_withdrawn_notices_and_free_months(warehouse):
    accidents = pd.read_csv(
        io.StringIO("""customer_id,started_at,ended_at,end_reason,monthly_price,notice_at,subscription_id
two states,2024-01-01,,,30,,
two states,2024-01-01,2025-02-20,cancelled,30,,
then notice,2024-01-01,,,30,,
then notice,2024-01-01,,,30,2025-01-20,
two seats,2024-01-01,,,30,,a
two seats,2024-01-01,2025-02-20,cancelled,30,,b
failed to return,2024-01-01,2025-02-05,cancelled,30,,
failed to return,2025-02-15,2025-02-15,non-payment,30,,
stayed after all,2023-01-01,,,30,2024-03-01,
free month,2024-01-01,2025-01-15,,30,,
free month,2025-01-15,,,0,,
free for good,2024-01-01,2024-06-15,,30,,
free for good,2024-06-15,,,0,,
cut short,2024-01-01,2030-12-31,,30,,
cut short,2024-01-01,2025-02-20,cancelled,,,
tried twice,2024-01-01,2024-01-01,non-payment,30,,
tried twice,2024-01-01,,,30,,
gained an id,2024-01-01,,,30,,
gained an id,2024-01-01,2025-02-20,cancelled,30,,c
""")
    )
    warehouse.load(subscriptions=pd.concat([SUBSCRIPTIONS, accidents]))
    warehouse.dbt("build", "--select", "+churn_features +churn_targets", **SETTINGS)
    rows = on_the_date(warehouse, "churn_features").assign(
        churn_kind=on_the_date(warehouse, "churn_targets")["churn_kind"].fillna("stayed")
    )
    shown = rows.loc[accidents["customer_id"].unique()]
    assert shown[["monthly_price", "has_given_notice", "churn_kind"]].to_numpy().tolist() == [
        [30, 0, "deliberate"],
        [30, 1, "stayed"],
        [60, 0, "stayed"],
        [30, 0, "deliberate"],
        [30, 0, "stayed"],
        [30, 0, "stayed"],
        [0, 0, "stayed"],
        [30, 0, "deliberate"],
        [30, 0, "stayed"],
        [30, 0, "deliberate"],
    ]
    warehouse.load(subscriptions=accidents.assign(end_reason=None, monthly_price=30))
    assert "'cut short' has one subscription from" in warehouse.refusal("+churn_run")
