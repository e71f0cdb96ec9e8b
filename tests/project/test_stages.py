"""Training once, then scoring and deciding from what is stored."""

import numpy as np
import pandas as pd
import pytest

from churn_bandit.report.page import render
from tests.harness import Project, RunFailed, assert_same
from tests.rounds import DECIDE, LOG, SEND_LIST, contacts_for, everyone, small_shop, treated
from tests.samples import CATALOGUE, log_inputs

pytestmark = pytest.mark.xdist_group("stages")
APRIL = {"reference_date": "2025-04-01", "margin_rate": 0.3}
SCORE = ("run", "--exclude", "tag:churn_train")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    people = everyone(1500).assign(is_contactable=True)
    values = np.where(people.index % 4, 1, 4000)
    project = Project(tmp_path_factory.mktemp("trained"))
    project.load(**log_inputs(), customers=people.assign(lifetime_value=values))
    return project.run(budget=300, **APRIL)


@pytest.fixture
def trained(built, tmp_path):
    return built.copy(tmp_path)


def test_the_stored_fit_gives_the_same_list_and_serves_later_dates(trained):
    whole = trained.table("churn_assignments")
    ran = {one.node.name for one in trained.dbt(*SCORE, budget=300, **APRIL).result.results}
    assert_same(trained.table("churn_assignments"), whole, check_exact=True)
    assert {name for name in ran if name.endswith(("features", "_fit"))} == {
        "churn_stg_features",
        "churn_current_features",
    }

    may = APRIL | {"reference_date": "2025-05-01"}
    trained.load(treatments=CATALOGUE.replace({"email": "Email"}))
    trained.dbt(*SCORE, budget=300, issue=True, **may)
    age = (
        trained.table("churn_diagnostics")
        .query("metric == 'fit_age_days' and stage == 'uplift'")
        .iloc[0]
    )
    assert age["value"] == 30
    assert set(trained.table(LOG)["fit_id"]) == {age["subject"]}


def test_a_fit_that_does_not_suit_the_run_is_refused(trained):
    def refusal(**settings):
        with pytest.raises(RunFailed) as failure:
            trained.dbt(*SCORE, "--select", "+churn_score_settings", **APRIL | settings)
        assert "build again with tag:churn_train" in str(failure.value)
        return str(failure.value)

    assert "churn_window_months 4 but this run has 3" in refusal(window_months=3)
    assert "after the reference date 2025-03-01" in refusal(reference_date="2025-03-01")
    trimmed = APRIL | {"propensity_method": "trim"}
    assert "churn_propensity_method" in trained.refusal("churn_uplift_posteriors", **trimmed)
    del trained.inputs["products"]
    trained.load(events=log_inputs()["events"].assign(amount=40))
    assert "other features than this run, such as distinct_categories_0" in refusal()
    fit = "main_churn_work.churn_risk_fit"
    trained.execute(
        f"""update {fit} set settings = replace(settings, 'version": "', 'version": "9')"""
    )
    assert "by version 9" in trained.refusal("churn_score_settings", **APRIL)
    trained.execute(f"drop table {fit}")
    assert "no stored fit" in trained.refusal("churn_score_settings", **APRIL)


def test_withdrawing_a_round_drops_a_fit_that_may_have_learnt_from_it(trained):
    fit = "churn_uplift_fit"
    trained.run(DECIDE, budget=300, issue=True, **APRIL)
    trained.operation("churn_withdraw_round", {"reference_date": "2025-04-01"})
    assert len(trained.working(fit))

    for log in (LOG, "churn_bandit_ledger"):
        trained.execute(f"update {log} set reference_date = '2024-12-01', withdrawn_at = null")
    trained.operation("churn_withdraw_round", {"reference_date": "2024-12-01"})
    assert trained.working(fit).empty
    assert "no stored fit" in trained.refusal("churn_score_settings", **APRIL)


def test_no_partial_run_uses_stale_settings(trained):
    for select in ("churn_draws+", "churn_proposal+", "churn_assignments"):
        assert "churn_budget 300 but this run has 50" in trained.refusal(select, budget=50, **APRIL)
    assert "churn_window_months 4" in trained.refusal("churn_features", window_months=3, **APRIL)
    assert "churn_seed 1" in trained.refusal("churn_uplift_fit", seed=2, **APRIL)
    assert "churn_margin_rate 0.3" in trained.refusal(DECIDE, **APRIL | {"margin_rate": 0.5})
    assert "churn_reference_date" in trained.refusal(DECIDE, margin_rate=0.3)
    revalued = {"customers": {"lifetime_value": "is_contactable"}}
    assert "customers.lifetime_value" in trained.refusal(DECIDE, columns=revalued, **APRIL)
    assert "did you mean churn_budget" in trained.refusal(DECIDE, budjet=50, **APRIL)

    spent = (
        trained.run(DECIDE, budget=50, **APRIL).table("churn_assignments")["expected_cost"].sum()
    )
    assert 50 - 12 < spent <= 50
    trained.run("churn_round_results churn_type_pickup", budget=50, **APRIL)
    assert "This plan has not been graded." in render(trained.report_tables())
    trained.load(
        treatments=pd.concat([CATALOGUE, pd.DataFrame({"treatment": ["gift"], "cost": 1})])
    )
    assert "does not know the treatment 'gift'" in trained.refusal(DECIDE, **APRIL)


def test_issuing_records_the_previewed_list_less_opt_outs(trained):
    settings = APRIL | {"budget": 100}
    preview = trained.run(DECIDE, **settings).table("churn_assignments")
    trained.load(treatments=CATALOGUE.assign(cost=[0.4, 12, 6]))
    assert "changed since the preview" in trained.refusal(DECIDE, issue=True, **settings)

    people = trained.query("select * from raw.customers")
    trained.load(customers=people.head(0), treatments=CATALOGUE)
    assert "input is empty" in trained.refusal(DECIDE, issue=True, **settings)

    gone = treated(preview)["customer_id"][::3]
    people["is_contactable"] = ~people["customer_id"].isin(gone)
    trained.load(customers=people, treatments=CATALOGUE).run(DECIDE, issue=True, **settings)
    log, is_gone = trained.table(LOG), preview["customer_id"].isin(gone)
    assert_same(log.loc[~is_gone, preview.columns], preview[~is_gone].assign(is_issued=True))
    struck = log.loc[is_gone, ["treatment", "reason", "expected_cost", "assignment_probability"]]
    assert struck.drop_duplicates().to_numpy().tolist() == [["control", "not contactable", 0, 1]]
    assert len(trained.table(SEND_LIST)) == len(treated(preview)) - len(gone) > 0


def test_whoever_lost_eligibility_since_the_preview_teaches_nothing_in_either_arm(trained):
    listed = everyone(1500).merge(CATALOGUE[["treatment"]], how="cross")
    trained.load(eligibility=listed).run(DECIDE, budget=300, **APRIL)
    kept = listed[listed["customer_id"] < "C0000700"]
    log = trained.load(eligibility=kept).run(DECIDE, budget=300, issue=True, **APRIL).table(LOG)
    is_kept = log["customer_id"].isin(kept["customer_id"])
    assert treated(log[~is_kept]).empty
    assert log["control_rest_probability"].groupby(is_kept).any().tolist() == [False, True]


def test_the_policy_that_is_graded_is_the_one_that_issues(trained):
    def graded_and_issued(**settings):
        trained.run(f"{DECIDE} churn_policy_values", exploration_rate=0, **APRIL, **settings)
        ours = trained.table("churn_policy_values").query("policy == 'churn_bandit'")
        graded = ours.query("budget_multiple == 1")["customers_treated"].iloc[0]
        return graded, len(treated(trained.table("churn_assignments")))

    graded, issued = graded_and_issued()  # Only one in four is worth anything.
    assert graded == pytest.approx(issued, rel=0.3)
    assert graded_and_issued(budget=0) == (0, 0)


def test_a_new_offer_is_tried_within_the_allowance_and_the_round_says_what_it_can_show(trained):
    gift = pd.DataFrame({"treatment": ["gift"], "cost": [2]})
    trained.load(treatments=pd.concat([CATALOGUE, gift]))
    trained.run(
        "+churn_round_forecast churn_learning_costs", budget=3000, learning_share=0.3, **APRIL
    )
    assigned, costs = trained.table("churn_assignments"), trained.table("churn_learning_costs")
    assert len(assigned.query("treatment == 'gift' and reason == 'trial'")) > 0
    assert costs.query("treatment == 'gift' and purpose == 'trial'")["learning_cost"].item() > 0

    total = trained.table("churn_round_forecast").query("is_total").iloc[0]
    assert total["net_profit"] == pytest.approx(assigned["expected_net_value"].sum())
    assert total["net_profit_lower"] < total["net_profit"] < total["net_profit_upper"]
    assert total["learning_cost"] == pytest.approx(costs["learning_cost"].sum(), abs=0.1)
    best = total["net_profit"] + total["learning_cost"]
    assert total["learning_allowance"] == pytest.approx(0.3 * max(best, 3000))
    chosen = treated(assigned).eval("retention_if_untreated * (1 - retention_if_untreated)")
    with_equal_controls = 2.49 * np.sqrt(2 * chosen.mean() / len(chosen))
    assert 0.8 < total["detectable_effect"] / with_equal_controls < 2.5


def test_the_report_mixes_in_nothing_from_another_plan(trained):
    assert "in order to learn" in render(trained.report_tables())
    trained.run("churn_round+,+churn_assignments", budget=100, **APRIL)
    assert "in order to learn" not in render(trained.report_tables())

    issued = trained.run(DECIDE, budget=100, issue=True, **APRIL).table("churn_round_forecast")
    trained.run(f"{DECIDE}+", budget=9000, learning_share=0.02, holdout_rate=0.2, **APRIL)
    assert_same(trained.table("churn_round_forecast"), issued)
    assert "This plan has not been graded." in render(trained.report_tables())


def test_the_fit_reads_the_weights_table(trained):
    """Without the treated who stayed, every treatment looks harmful."""
    trained.execute("""
        update churn_propensity_weights set weight = 0 where decision_id in (
            select decision_id from main_churn_work.churn_uplift_training
            where retained = 1 and treatment <> 'control'
        )
    """)
    assert trained.table("churn_uplift_posteriors")["uplift_mean"].mean() > -0.05
    trained.run("churn_uplift_fit churn_uplift_posteriors", **APRIL)
    assert trained.table("churn_uplift_posteriors")["uplift_mean"].mean() < -0.2


def test_a_contact_on_a_rounds_date_adds_no_rows(project):
    shop, settings = small_shop(project), {"margin_rate": 0.3, "budget": 300}
    log = shop.run(f"+{LOG}", issue=True, reference_date="2024-11-01", **settings).table(LOG)
    other = (
        log[~log["is_resting"] & ~log["is_holdout"]].head(1).assign(priority=1, treatment="call")
    )
    shop.load(contacts=contacts_for(pd.concat([log, other]), "2024-11-01 10:00"))
    training = shop.run("+churn_uplift_training").working("churn_uplift_training")
    assert training["customer_id"].is_unique
    in_round = training[training["arm_probabilities"].notna()]
    assert (
        in_round["window_revenue"].tolist() == log.query("~is_holdout")["window_revenue"].tolist()
    )


def test_a_feature_may_be_called_problem(project):
    people = everyone().assign(problem="late delivery")
    small_shop(project).load(customers=people).run(
        "+churn_features", customer_attributes=["problem"]
    )
    assert set(project.table("churn_features")["problem"]) == {"late delivery"}


def test_a_condition_that_is_unknown_does_not_hold(project):
    project.execute("create table churn_scores as select null::double as churn_probability")
    with pytest.raises(RunFailed, match="Got 1 result"):
        project.dbt("test", "--select", "churn_scores_are_probabilities")
