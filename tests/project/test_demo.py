import copy
import json
import re

import pytest

from churn_bandit.report.page import render
from churn_bandit.report.tables import report_queries
from tests.harness import ROOT, Project, assert_same

BUDGET = 5000
pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.dbt("build")
    return project


@pytest.fixture(scope="module")
def nodes(demo):
    demo.dbt("docs", "generate")
    return json.loads((demo.folder / "target/manifest.json").read_text())["nodes"]


def ancestors(nodes, name):
    found, waiting = set(), {f"model.churn_bandit.{name}"}
    while waiting:
        found |= waiting
        waiting = {
            parent for key in waiting for parent in nodes[key]["depends_on"].get("nodes", [])
        }
        waiting -= found
    return {nodes[key]["name"] for key in found}


def test_assignments_earn_more_true_profit_than_chasing_the_highest_risks(demo):
    offers = demo.query("""
        select truth.treatment, assignments.treatment = truth.treatment as is_assigned,
            true_retention_if_untreated + true_uplift as retention,
            cost + discount_rate * window_revenue * retention as spend,
            true_uplift * lifetime_value - spend as profit
        from main_churn_demo.churn_demo_truth as truth
        join main_churn_demo.churn_demo_treatments using (treatment)
        join churn_scores using (customer_id)
        join churn_assignments as assignments using (customer_id)
        order by churn_probability desc
    """)
    ours = offers.loc[offers["is_assigned"], "profit"].sum()
    by_risk = max(
        rows.loc[rows["spend"].cumsum() <= BUDGET, "profit"].sum()
        for _, rows in offers.groupby("treatment")
    )
    print(f"true profit: ours {ours:.0f}, highest risks with their best treatment {by_risk:.0f}")
    assert ours > 1.5 * max(by_risk, 0) > 0
    assert BUDGET * 0.99 < demo.table("churn_assignments")["expected_cost"].sum() <= BUDGET + 1e-6


def test_scores_are_the_risk_if_left_alone(demo):
    means = demo.query("""
        select avg(churn_probability) as scored, avg(1 - true_retention_if_untreated) as truth
        from churn_scores join main_churn_demo.churn_demo_truth using (customer_id)
    """).iloc[0]
    assert means["scored"] == pytest.approx(means["truth"], abs=0.015)
    metrics = set(demo.table("churn_diagnostics")["metric"])
    assert {"auc_out_of_time", "auc_random_split", "calibration_error_out_of_time"} <= metrics


def test_values_follow_what_stayers_go_on_to_spend(demo):
    checked = demo.table("churn_diagnostics").query("stage == 'value'")
    by_fifth = checked.pivot(index="subject", columns="metric", values="value")
    ratio = by_fifth["spend_predicted_out_of_time"] / by_fifth["spend_actual_out_of_time"]
    assert ratio.tolist() == pytest.approx([1] * 5, abs=0.1)
    lasting = demo.table("churn_save_persistence").dropna()
    assert len(lasting) > 2
    # Here, whoever is won back is as good as new. The bound is 95% over four windows together.
    errors = (lasting["share_upper"] - lasting["share"]) / 1.645
    assert ((lasting["share"] - 1).abs() < 2.5 * errors).all()


def test_lineage_runs_from_the_inputs_and_never_through_the_truth(nodes):
    inputs = {f"churn_demo_{name}" for name in ("events", "products", "contacts", "treatments")}
    assert inputs <= ancestors(nodes, "churn_assignments")
    truth = "model.churn_bandit.churn_demo_truth"
    models = [node for node in nodes.values() if node["resource_type"] == "model"]
    assert not [node["name"] for node in models if truth in node["depends_on"]["nodes"]]


def test_lineage_shows_what_is_really_used(nodes):
    assert {"churn_targets", "churn_features"} <= ancestors(nodes, "churn_scores")
    assert "churn_propensity_weights" in ancestors(nodes, "churn_uplift_posteriors")
    assert "churn_uplift_posteriors" in ancestors(nodes, "churn_assignments")
    assert "churn_uplift_fit" not in ancestors(nodes, "churn_scores")
    assert "churn_round" not in ancestors(nodes, "churn_uplift_fit")


def test_the_report_reads_nothing_outside_its_exposure(demo):
    read = set(re.findall(r"'churn_bandit', '(\w+)'", "".join(report_queries().values())))
    listed = demo.dbt("ls", "--select", "+exposure:churn_report", "--output=name").result
    assert "churn_customer_types" in read
    assert read <= set(listed)


def test_no_stage_reads_a_later_one(nodes):
    diagram = (ROOT / "docs/development.md").read_text().split("```")[1]
    stages = re.findall(r"^([a-z]+) ", diagram, re.MULTILINE)
    assert {path.name for path in (ROOT / "models").iterdir() if path.is_dir()} == set(stages)

    def backward(nodes):
        models = {key: node for key, node in nodes.items() if node["resource_type"] == "model"}
        return [
            (node["name"], models[parent]["name"])
            for node in models.values()
            for parent in node["depends_on"]["nodes"]
            if parent in models
            and stages.index(models[parent]["fqn"][1]) > stages.index(node["fqn"][1])
        ]

    assert backward(nodes) == []
    spoilt = copy.deepcopy(nodes)
    spoilt["model.churn_bandit.churn_draws"]["depends_on"]["nodes"] += [
        "model.churn_bandit.churn_rates"
    ]
    assert backward(spoilt) == [("churn_draws", "churn_rates")]

    for index, stage in enumerate(stages):
        for module in (ROOT / "src/churn_bandit" / stage).rglob("*.py"):
            imported = re.findall(r"from churn_bandit\.(\w+)", module.read_text())
            assert not set(imported) & set(stages[index + 1 :]), module


def test_every_model_and_public_column_is_described(demo, nodes):
    models = [node for node in nodes.values() if node["resource_type"] == "model"]
    assert not [node["name"] for node in models if not node["description"]]
    public = [node for node in models if node["access"] == "public"]
    assert len(public) > 8
    for node in public:
        described = {name for name, column in node["columns"].items() if column["description"]}
        assert set(demo.query(f"select * from {node['name']} limit 0")) <= described
        assert any(test["name"] == f"{node['name']}_grain" for test in nodes.values())


def test_the_report_gives_the_plan_and_a_verdict(demo):
    page = render(demo.report_tables())
    treated = demo.table("churn_assignments")["priority"].count()
    assert f"<b>Contact {treated:,}</b> of" in page
    assert "The plan pays" in page
    assert "simulated demo data" in page
    assert "The window is set to 4 months" in page
    assert "The data runs to 2025-12-31" in page
    assert "needs attention" not in page
    single = demo.table("churn_policy_values").query("policy == 'best single treatment'")
    assert f"{single.query('budget_multiple == 1')['treatment'].item()}, to anyone" in page


def test_tenure_and_our_own_contacts_drift_as_expected_and_words_are_plain(demo):
    drifted = demo.table("churn_feature_drift").query("stability_index > 0.25")
    assert {"tenure_days", "days_since_last_contact"} <= set(drifted["feature"])
    assert drifted["is_expected"].all()
    assert not demo.table("churn_uplift_segments")["segment"].str.contains("_").any()
    assert not demo.table("churn_assignment_explanations")["explanation"].str.contains("_").any()


def test_ranking_by_uplift_reaches_persuadables_sooner_than_ranking_by_risk(demo):
    pickup = demo.table("churn_type_pickup").query("decile == 3")
    reached = pickup.groupby(["customer_type", "ranking"])["share_reached"].mean()
    assert reached["persuadable", "uplift"] > reached["persuadable", "churn risk"] + 0.1
    assert reached["lost cause", "uplift"] < reached["lost cause", "churn risk"]
    true_uplift = demo.query("""
        select types.customer_type, avg(true_uplift) as uplift
        from churn_customer_types as types
        join main_churn_demo.churn_demo_truth using (customer_id, treatment)
        group by 1
    """).set_index("customer_type")["uplift"]
    assert true_uplift["persuadable"] > 0.05 > -0.05 > true_uplift["sleeping dog"]


@pytest.mark.samples
def test_postgres_gives_the_same_results(demo, postgres):
    postgres.dbt("build")
    for name in ("churn_active_clients", "churn_targets", "churn_features"):
        assert_same(postgres.table(name), demo.table(name))
    ours, theirs = (one.table("churn_uplift_posteriors") for one in (postgres, demo))
    assert ((ours["uplift_mean"] - theirs["uplift_mean"]).abs() / ours["uplift_sd"]).mean() < 0.15
    ours, theirs = (one.table("churn_assignments")["treatment"] for one in (postgres, demo))
    assert (ours == theirs).mean() >= 0.9
    assert [len(rows) for rows in postgres.documented_queries()] == [
        len(rows) for rows in demo.documented_queries()
    ]
    assert "The plan pays" in render(postgres.report_tables())
