import numpy as np
import pandas as pd
import pytest
from scipy import special

from benchmarks.uplift.campaigns import arm_names
from churn_bandit.evidence.effects import average_effect
from churn_bandit.evidence.held_out import hold_out
from churn_bandit.stats.intervals import Clusters
from tests.samples import campaign, fit, weigh

TEN_EFFECTS = np.linspace(0.01, 0.14, 10)


def test_a_treatment_that_stops_working_is_noticed():
    eras = [
        campaign(8000, seed, targeting=0, effect=size) for seed, size in enumerate([0.14, 0.14, 0])
    ]
    dates = ["2024-01-01", "2024-05-01", "2024-09-01"]
    past = pd.concat(era.assign(reference_date=date) for era, date in zip(eras, dates, strict=True))
    model = fit(past.drop(columns="customer_id"))
    assert {str(np.datetime64(day, "D")) for day in model.breaks.values()} == {"2024-09-01"}
    assert abs(model.predict(eras[0])["uplift_mean"].mean()) < 0.025


def rounds_with_few_controls(effects, seasons, seed=0):
    """Each foresaw retention a little too low, as it may for those whom it chooses."""
    rng, rounds = np.random.default_rng(seed), []
    for month, (effect, season) in enumerate(zip(effects, seasons, strict=True), start=1):
        x, is_treated = rng.normal(size=3000), rng.random(3000) < 0.97
        rounds.append(
            pd.DataFrame({"x": x, "foreseen_retention": special.expit(x / 2 - 0.15)}).assign(
                treatment=np.where(is_treated, "email", "control"),
                probability=np.where(is_treated, 0.97, 0.03),
                retained=rng.random(3000) < special.expit(x / 2 + season) + effect * is_treated,
                reference_date=f"2025-{month:02d}-01",
                season=season + rng.normal(0, 0.025),
                season_sd=0.025,
            )
        )
    return pd.concat(rounds)


def test_what_rounds_foresaw_shows_a_break_sooner_than_their_controls():
    past = rounds_with_few_controls([0.15] * 5 + [0] * 2, [0] * 7)
    (day,) = fit(past, ["x"]).breaks.values()
    assert str(np.datetime64(day, "D")) == "2025-06-01"
    assert not fit(past.drop(columns="foreseen_retention"), ["x"]).breaks


def test_a_season_neither_feigns_nor_hides_a_break():
    bad_season = rounds_with_few_controls([0.15] * 7, [0] * 5 + [-0.6] * 2)
    assert fit(bad_season, ["x"]).changes[0].chance < 0.2
    good_season = rounds_with_few_controls([0.15] * 5 + [0] * 2, [0] * 5 + [0.7] * 2)
    assert fit(good_season, ["x"]).breaks
    assert not fit(good_season.assign(season=0), ["x"]).breaks


def test_an_offer_that_stops_does_not_condemn_one_not_used_since():
    rng = np.random.default_rng(1)
    x, arm = rng.normal(size=9000), rng.choice(["control", "email", "call"], 9000)
    trial = pd.DataFrame({"x": x, "treatment": arm, "reference_date": "2024-06-01"}).assign(
        retained=rng.random(9000) < special.expit(x / 2) + 0.15 * (arm != "control")
    )
    past = pd.concat([trial, rounds_with_few_controls([0.15] * 3 + [0] * 4, [0] * 7)])
    today = fit(past, ["x"]).predict(trial[:500]).groupby("treatment")["uplift_mean"].mean()
    assert abs(today["email"]) < 0.03
    assert today["call"] > 0.1


def test_rounds_aimed_at_responders_are_not_taken_for_a_break():
    rng, eras = np.random.default_rng(0), []
    for date, rows, chances in [
        ("2024-01-01", 12_000, (0.5, 0.5)),
        ("2024-07-01", 6000, (0.85, 0.03)),
        ("2025-01-01", 6000, (0.85, 0.03)),
    ]:
        x = rng.normal(size=(rows, 4))
        responds = (np.sin(2 * x[:, 0]) * np.sin(2 * x[:, 1]) > 0) & (x[:, 2] > -0.5)
        is_treated = rng.random(rows) < (chance := np.where(responds, *chances))
        stays = 0.3 + 0.3 / (1 + np.exp(-x[:, 3])) + 0.3 * is_treated * responds
        eras.append(
            pd.DataFrame(x, columns=list("abcd")).assign(
                treatment=np.where(is_treated, "email", "control"),
                probability=np.where(is_treated, chance, 1 - chance),
                retained=rng.random(rows) < stays,
                reference_date=date,
            )
        )
    assert not fit(pd.concat(eras), list("abcd")).breaks


def trial_of_ten(*effects_by_day, control_share=1 / 11, rows=9000):
    rng, days = np.random.default_rng(0), []
    for day, effects in enumerate(effects_by_day):
        x, offer = rng.normal(size=rows), rng.integers(1, 11, rows)
        arm = np.where(rng.random(rows) < control_share, 0, offer)
        days.append(
            pd.DataFrame({"x": x, "treatment": np.array(arm_names(11))[arm]}).assign(
                retained=rng.random(rows) < 0.55 + 0.15 * np.tanh(x) + np.r_[0, effects][arm],
                reference_date=f"2025-0{1 + 3 * day}-01",
            )
        )
    return pd.concat(days, ignore_index=True)


def effects_today(model, past):
    return model.predict(past[:500]).groupby("treatment")["uplift_mean"].mean().to_numpy()


def test_what_changes_for_all_offers_is_shared_and_no_day_is_dropped():
    past = trial_of_ten(TEN_EFFECTS + 0.13, TEN_EFFECTS, TEN_EFFECTS)
    model = fit(past, ["x"])
    assert len(model.breaks) == 10
    assert np.sqrt(np.mean((effects_today(model, past) - TEN_EFFECTS) ** 2)) < 0.02
    for _, rows in hold_out(model, weigh(past, ["x"])).groupby("treatment"):
        effect = average_effect(rows, Clusters(rows.index)).iloc[0]
        assert effect["overlap_share"] == 1
        assert effect["effect"] == pytest.approx(effect["naive_difference"], abs=0.01)
        assert rows["relevance"].groupby(past["reference_date"]).mean().round().tolist() == [
            0,
            1,
            1,
        ]


def test_one_offer_that_stops_takes_no_other_with_it():
    since = np.r_[TEN_EFFECTS[:-1], 0]
    model = fit(past := trial_of_ten(TEN_EFFECTS, since, since), ["x"])
    assert list(model.breaks) == [10]
    assert effects_today(model, past) == pytest.approx(since, abs=0.025)


def test_an_effect_that_many_offers_share_is_not_put_down_to_few_controls():
    past = trial_of_ten(np.full(10, 0.1), control_share=0.02, rows=20_000)
    rates = past.groupby(past["treatment"] != "control")["retained"].mean()
    assert effects_today(fit(past, ["x"]), past).mean() > 0.75 * (rates[True] - rates[False])


def test_an_effect_that_many_small_offers_share_is_kept():
    past = trial_of_ten(np.full(10, 0.12), rows=4000)
    rates = past.groupby(past["treatment"] != "control")["retained"].mean()
    assert effects_today(fit(past, ["x"]), past).mean() > 0.75 * (rates[True] - rates[False])


@pytest.mark.parametrize("seed", range(3))
def test_a_break_is_not_hidden_in_each_dates_retention(seed):
    rng, month = np.random.default_rng(seed), np.repeat([1, 3, 5, 7], 4000)
    x, is_treated = rng.normal(size=len(month)), rng.random(len(month)) < 0.5
    past = pd.DataFrame({"x": x, "treatment": np.where(is_treated, "email", "control")}).assign(
        retained=rng.random(len(x)) < 0.55 + 0.05 * np.tanh(x) + 0.15 * is_treated * (month == 7),
        reference_date=[f"2025-0{one}-01" for one in month],
    )
    assert fit(past, ["x"]).breaks


def trials_by_date(*effects_by_date):
    """An offer whose effect is NaN is not on offer."""
    rng, dates = np.random.default_rng(1), []
    for month, effects in enumerate(np.c_[np.zeros(len(effects_by_date)), effects_by_date]):
        x, arm = rng.normal(size=6000), rng.choice(np.flatnonzero(~np.isnan(effects)), 6000)
        dates.append(
            pd.DataFrame({"x": x, "treatment": np.array(arm_names(len(effects)))[arm]}).assign(
                retained=rng.random(len(x)) < 0.55 + 0.1 * np.tanh(x) + effects[arm],
                reference_date=f"2025-0{1 + 2 * month}-01",
            )
        )
    return pd.concat(dates, ignore_index=True)


def test_a_late_offer_is_not_set_against_what_the_others_used_to_do():
    past = trials_by_date(*[[0.15, 0.15, 0.15, np.nan]] * 3, *[[0, 0, 0, 0]] * 2)
    assert effects_today(fit(past, ["x"]), past) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("effects", [[0, 0, 0.15, 0.15, 0], [0.15, 0.15, 0, 0, 0.15]])
def test_an_effect_that_changes_twice_is_todays(effects):
    past = trials_by_date(*np.c_[effects])
    assert effects_today(fit(past, ["x"]), past) == pytest.approx(effects[-1], abs=0.03)
