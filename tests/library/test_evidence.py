from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import evidence
from churn_bandit.evidence.drift import feature_drift
from churn_bandit.evidence.drivers import drivers
from churn_bandit.evidence.effects import average_effect
from churn_bandit.evidence.gain_curves import gain_curve
from churn_bandit.evidence.held_out import measure
from churn_bandit.stats.intervals import Clusters
from churn_bandit.stats.labels import Label, Labels
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from tests.samples import FEATURES, campaign


def test_intervals_cover_the_truth_and_our_policy_is_not_flattered():
    graded = pd.concat(evidence.grade(seed, 1500, size=seed % 2) for seed in range(14))
    assert 0.8 < graded["truth"].between(graded["lower"], graded["upper"]).mean() < 0.98
    ours = graded[graded["what"] == "profit: churn_bandit"]
    errors = ((ours["lower"] + ours["upper"]) / 2 - ours["truth"]) / (ours["upper"] - ours["lower"])
    assert abs(errors.mean()) < 0.2


@pytest.fixture
def trial():
    rows = campaign(20_000, targeting=0)
    rows["arm"] = 1 * (rows["treatment"] == "email")
    share = rows["arm"].mean()
    centred = rows["retained"] - rows["retained"].mean()
    return rows.assign(observed=centred * (rows["arm"] - share) / (share * (1 - share)))


def curve(rows, score):
    held_out = rows.assign(
        observed_uplift=rows["observed"],
        uplift_mean=rows["true_uplift"],
        is_treated=rows["arm"] == 1,
        is_control=rows["arm"] == 0,
    )
    return gain_curve(held_out, rows[score].to_numpy())


def test_gain_agrees_with_the_textbook_difference_in_means(trial):
    ranked, drawn = trial.sort_values("fit", ascending=False), curve(trial, "fit")
    for row in drawn.itertuples():
        rates = ranked[: row.decile * 2000].groupby("arm")["retained"].mean()
        assert row.gain == pytest.approx((rates[1] - rates[0]) * row.targeted_share, abs=0.001)
    area = np.trapezoid(np.r_[0, drawn["gain"] - drawn["random_gain"]], dx=0.1)
    assert drawn["auuc"][0] == pytest.approx(area, rel=0.05)


def test_ties_and_row_order_change_nothing_and_a_constant_score_is_random(trial):
    trial = trial.assign(coarse=trial["fit"].round(), constant=1.0)
    shuffled = trial.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(curve(trial, "coarse"), curve(shuffled, "coarse"))
    flat = curve(trial, "constant")
    assert flat["gain"].to_numpy() == pytest.approx(flat["random_gain"].to_numpy())
    assert flat["auuc"][0] == pytest.approx(0)


def test_a_good_ranking_of_a_harmful_treatment_still_scores_well(trial):
    harmful = curve(trial.assign(observed=trial["observed"] - 0.3), "fit")
    assert harmful["gain"].iloc[-1] < 0 < harmful["auuc_lower"][0]
    assert harmful["auuc"][0] == pytest.approx(curve(trial, "fit")["auuc"][0])


def test_a_slice_without_controls_is_null_with_a_reason(trial):
    top = curve(trial[(trial["fit"] < 0.5) | (trial["arm"] == 1)], "fit").iloc[0]
    assert top[["gain", "observed_uplift"]].isna().all()
    assert top["note"] == "no controls in this decile"


@pytest.mark.parametrize("is_logged", [False, True])
def test_thinning_an_arm_leaves_the_average_effect_as_it_was(is_logged):
    past = campaign(40_000, targeting=0.7)
    past = past.assign(
        true_untreated=past["true_untreated"] / 2, true_uplift=0.5 * (past["risk"] > 0)
    )
    is_treated, luck = past["treatment"] == "email", np.random.default_rng(1).random((2, len(past)))
    past["retained"] = luck[0] < past["true_untreated"] + is_treated * past["true_uplift"]
    past["arm_sampling_rate"] = np.where(is_treated, 1, 0.2)
    if is_logged:
        past["probability"] = past["true_chance"].where(is_treated, 1 - past["true_chance"])
    decisions = Decisions.from_frame(past[luck[1] < past["arm_sampling_rate"]], FEATURES)
    weighted = WeightedDecisions.of(decisions, estimate_propensities(decisions, 0))
    scores = measure(replace(weighted, lower=np.zeros(2)), np.full((len(decisions), 2), [0.3, 0.5]))
    effect = average_effect(scores, Clusters(decisions.customer))["effect"][0]
    assert effect == pytest.approx(past["true_uplift"].mean(), abs=0.02)


def drivers_of(trial, features, labels):
    rows = trial.assign(observed_uplift=trial["true_uplift"], is_measured=True)
    rows = rows.assign(is_treated=rows["arm"] == 1, is_control=rows["arm"] == 0)
    past = Decisions.from_frame(rows, features)
    return drivers(rows, Clusters(past.customer), past.encoder, past.matrix, labels)


def test_a_feature_that_repeats_another_is_not_ranked_and_the_plain_one_is(trial):
    blurred = trial["fit"] + np.random.default_rng(1).normal(0, 0.3, len(trial))
    rows = trial.assign(uplift_mean=trial["fit"] + 0.4 * trial["risk"], blurred=blurred)

    def ranked(labels):
        found = drivers_of(rows, [*FEATURES, "blurred"], labels).dropna(subset="distinct_rank")
        return found.sort_values("distinct_rank")["feature"].tolist()

    assert ranked(Labels()) == ["fit", "risk"]
    assert ranked(Labels(fit=Label("fit", is_obscure=True))) == ["blurred", "risk"]


@pytest.mark.parametrize("share", [0.1, 0.9])
def test_a_flag_that_drives_the_effect_has_a_gap_however_common_it_is(trial, share):
    flag = 1 * (trial["fit"] > trial["fit"].quantile(1 - share))
    rows = trial.assign(uplift_mean=0.0, flag=flag)
    found = drivers_of(rows, ["flag"], Labels()).iloc[0]
    assert found["high_side"] == "flag is yes"
    assert found["effect_gap"] == pytest.approx(
        rows.groupby("flag")["true_uplift"].mean().diff()[1]
    )


def test_drift_singles_out_the_feature_that_moved():
    past, present = campaign(), campaign(seed=1)
    encoder = Decisions.from_frame(past, FEATURES).encoder
    drift = feature_drift(encoder, past, present.assign(fit=present["fit"] + 1), Labels())
    assert drift.loc[drift["stability_index"] > 0.05, "feature"].tolist() == ["fit"]
