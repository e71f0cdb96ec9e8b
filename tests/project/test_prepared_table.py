import numpy as np
import pandas as pd
import pytest

from tests.harness import RunFailed, assert_same
from tests.samples import FEATURES, campaign

EMAIL = pd.DataFrame({"treatment": ["email"], "cost": [10]})


def test_a_targeted_campaign_is_corrected_and_odd_candidates_are_scored(project):
    past, future = campaign(), campaign(1000, seed=1)
    future.loc[0, ["risk", "fit"]] = np.nan
    future.loc[1, "region"] = "atlantis"
    project.load(observations=past, candidates=future, treatments=EMAIL)
    project.dbt("build", feature_columns=FEATURES, default_value=100)

    naive = past.groupby("treatment")["retained"].mean().diff().iloc[1]
    posteriors = project.table("churn_uplift_posteriors")
    assert naive < 0
    assert posteriors["uplift_mean"].mean() == pytest.approx(future["true_uplift"].mean(), abs=0.03)
    assert posteriors["uplift_mean"].corr(future["true_uplift"]) > 0.7
    assert len(posteriors.dropna()) == len(future)
    is_treated = project.table("churn_assignments")["treatment"] == "email"
    assert (
        future.loc[is_treated, "true_uplift"].mean()
        > 0.11
        > future.loc[~is_treated, "true_uplift"].mean()
    )
    risk = project.table("churn_scores")["churn_probability"]
    assert risk.mean() == pytest.approx(1 - future["true_untreated"].mean(), abs=0.03)

    with pytest.raises(RunFailed, match="set churn_margin_rate") as failure:
        project.run("churn_score_settings+", feature_columns=FEATURES)
    assert "Traceback" not in str(failure.value)
    assert len(project.table("churn_assignments")) == len(future)


def test_identical_rows_without_ids_are_different_people_in_any_order(project):
    past = campaign(500)[[*FEATURES, "treatment", "retained"]].round(0)
    assert past.duplicated().any()
    scored = [
        project.load(observations=rows)
        .run("+churn_current_features", feature_columns=FEATURES)
        .working("churn_current_features")
        for rows in (past, past.sample(frac=1, random_state=0))
    ]
    assert scored[0]["customer_id"].nunique() == len(past)
    assert_same(*scored)


def test_a_discount_is_not_offered_on_unknown_revenue(project):
    past = campaign(3000)
    today = past[["customer_id", *FEATURES]].assign(window_revenue=[20, None] * 1500)
    discount = pd.DataFrame({"treatment": ["email"], "cost": 0, "discount_rate": 0.1})
    project.load(observations=past, candidates=today, treatments=discount)
    project.run("+churn_assignments", feature_columns=FEATURES, default_value=200, holdout_rate=0)
    assigned = project.table("churn_assignments")
    is_unknown = assigned["window_revenue"].isna()
    assert set(assigned.loc[is_unknown, "reason"]) == {"not eligible"}
    assert assigned.loc[~is_unknown, "priority"].count() > 100


def test_a_plain_trial_gives_its_average_effect_unless_its_probabilities_are_wrong(project):
    trial = campaign(3000, targeting=0)[["treatment", "retained"]]
    project.load(observations=trial).run(default_value=100)
    difference = trial.groupby("treatment")["retained"].mean().diff()["email"]
    assert project.table("churn_treatment_effects")["effect"][0] == pytest.approx(
        difference, abs=0.002
    )
    uplifts = project.table("churn_uplift_posteriors")["uplift_mean"]
    assert uplifts.to_numpy() == pytest.approx(difference, abs=0.01)

    project.load(observations=trial.assign(probability=0.3, opened=1))
    message = project.refusal("+churn_uplift_fit", feature_columns=[])
    assert "got email should be 30% of those left to chance" in message
