import base64
import functools
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import special
from scipy.optimize import approx_fprime
from scipy.special import softmax

from benchmarks.uplift import campaigns
from churn_bandit.errors import ChurnError
from churn_bandit.evidence.balance import propensity_diagnostics
from churn_bandit.train import storage
from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift import convergence, sampler
from churn_bandit.train.uplift.marginal import Marginal, Prior
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions
from tests.samples import FEATURES, campaign, fit


def steep(rng):
    """Most customers are nearly certain to stay or to leave."""
    features, x = campaigns.customers(rng, 4000, 30)
    base = 6 * campaigns.loyalty(x) - 1
    retention = [special.expit(base), special.expit(base + 3 + 2 * np.sin(2 * x[1]))]
    return campaigns.play(rng, features, retention, [0.5 * x[0]], 4000)


@pytest.mark.samples
@pytest.mark.parametrize("simulate", [campaigns.rough, steep])
def test_hard_effects_are_found_and_the_intervals_follow_the_error(simulate):
    coverage, variances, errors = [], [], []
    for seed in range(3):  # One campaign's customers share their errors, so its coverage swings.
        played = simulate(np.random.default_rng(seed))
        posteriors = fit(played.past, played.features).predict(played.future)
        lower, mean, upper = (posteriors[f"uplift_{end}"] for end in ("lower", "mean", "upper"))
        truth = played.uplift[:, 0]
        assert np.var(mean - truth) < truth.var() / 2
        assert (posteriors["retention_if_untreated"] + mean).between(-1e-9, 1 + 1e-9).all()
        coverage.append(((lower <= truth) & (truth <= upper)).mean())
        variances.append(np.mean(posteriors["uplift_sd"] ** 2))
        errors.append(np.mean((mean - truth) ** 2))
    assert 0.78 < np.mean(coverage) < 0.97
    assert 0.7 < np.sqrt(sum(variances) / sum(errors)) < 1.4


def test_strong_targeting_without_an_effect_leaves_uplift_near_zero():
    null = campaigns.no_effect(np.random.default_rng(0), rows=10_000)
    assert null.past.groupby("treatment")["retained"].mean().diff().iloc[1] < -0.15
    posteriors = fit(null.past, null.features).predict(null.future)
    assert np.sqrt((posteriors["uplift_mean"] ** 2).mean()) < 0.025
    assert (posteriors["uplift_lower"] * posteriors["uplift_upper"] < 0).mean() > 0.9


@pytest.mark.samples
def test_what_the_data_cannot_show_is_wide_and_spoils_nothing_else():
    past, future = campaign(10_000), campaign(2000, seed=1)
    past = past[(past["region"] != "west") | (past["treatment"] == "control")].reset_index(
        drop=True
    )
    past.loc[:2, "treatment"] = "three rows"
    posteriors = fit(past, treatments=["never tried"]).predict(future)
    email, is_west = posteriors[posteriors["treatment"] == "email"], future["region"] == "west"
    others = posteriors[posteriors["treatment"] != "email"]

    assert (email["has_overlap"] != is_west).mean() > 0.98
    assert email.loc[is_west, "uplift_sd"].mean() > 2.5 * email.loc[~is_west, "uplift_sd"].mean()
    assert (email["uplift_mean"] - future["true_uplift"])[~is_west].abs().mean() < 0.035
    assert others["uplift_sd"].min() > 0.05
    assert not others["has_overlap"].any()


@pytest.mark.samples
def test_twenty_five_treatments():
    rng = np.random.default_rng(0)
    arm, effects = rng.integers(-4, 26, 15_000).clip(0), np.r_[0, np.linspace(-0.15, 0.25, 25)]
    past = pd.DataFrame(
        {"x": rng.normal(size=len(arm)), "treatment": np.array(campaigns.arm_names(26))[arm]}
    )
    past["retained"] = rng.random(len(arm)) < 0.5 + 0.1 * np.tanh(past["x"]) + effects[arm]
    means = fit(past, ["x"]).predict(past[:500]).groupby("treatment")["uplift_mean"].mean()
    assert np.abs(means - effects[1:]).mean() < 0.03


@pytest.fixture(scope="module")
def small_regression():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(400, 5)) @ (np.eye(5) + 0.3) * 0.2
    response = design @ [1, 0, 0, -0.5, 0] + rng.normal(size=400)
    prior = Prior(np.full(5, 0.3), np.c_[np.eye(5), np.ones(5)] * 0.7)
    return design, response, Marginal(design.T @ design, design.T @ response, prior)


def test_the_sampler_gives_the_posterior_of_the_rows(small_regression):
    """Against importance sampling from the prior, with the coefficients integrated out."""
    design, response, marginal = small_regression
    hypers = np.random.default_rng(1).normal(size=(100_000, 6))
    variances = (0.3 * np.exp(hypers @ marginal.prior.loadings.T)) ** 2
    covariances = np.linalg.inv(design.T @ design + np.eye(5) / variances[:, None])
    means = covariances @ (design.T @ response)
    fits = (
        means @ design.T @ response + np.linalg.slogdet(covariances)[1] - np.log(variances).sum(1)
    )
    weights = softmax(fits / 2)
    mean = weights @ means
    sd = np.sqrt(weights @ (np.einsum("kii->ki", covariances) + means**2) - mean**2)

    drawn = sampler.sample(marginal, 0, 3000, 0.8).coefficients.reshape(-1, 5)
    assert drawn.mean(axis=0) == pytest.approx(mean, abs=0.015)
    assert drawn.std(axis=0) == pytest.approx(sd, rel=0.07)


def test_the_step_method_moves_in_the_density_of_the_bambi_model(small_regression):
    from churn_bandit.train.uplift.hamiltonian import Potential

    design, response, marginal = small_regression
    potential, gaps = Potential(marginal), []
    for data in ((design, response), sampler.compress(marginal.gram, marginal.moment)):
        model = sampler.bambi_model(*data, marginal.prior).backend.model
        log_density = model.compile_logp(mode="FAST_COMPILE")
        for position in np.random.default_rng(0).normal(size=(4, 11)):
            unit = potential.units(position[:6])[0]
            point = {"hyper": position[:6], sampler.TERM: position[6:] * unit}
            gaps.append(log_density(point) + np.log(unit).sum() + potential(position))
            assert potential.gradient(position) == pytest.approx(
                approx_fprime(position, potential), abs=1e-4
            )
    assert np.ptp(np.reshape(gaps, (2, 4)), axis=1) == pytest.approx(0, abs=1e-6)


def test_the_bounds_clip_the_weights_that_the_fit_uses():
    past = campaign(4000, targeting=2)
    decisions = Decisions.from_frame(past, FEATURES)
    propensities = estimate_propensities(decisions, 0, (0.3, 0.7))
    used = WeightedDecisions.of(decisions, propensities).correction / propensities.received
    assert used == pytest.approx(1 / propensities.received.clip(0.3, 0.7))


def test_a_fit_is_stored_as_data_without_its_rows():
    fitted, future = fit(campaign(3000)), campaign(200, seed=1)
    table = storage.to_table(fitted)
    pd.testing.assert_frame_equal(storage.from_table(table).predict(future), fitted.predict(future))
    with zipfile.ZipFile(io.BytesIO(base64.b64decode("".join(table["content"])))) as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if ".npy" in name]
    assert 100 < max(max(array.shape, default=0) for array in arrays) < 1000
    with pytest.raises(ChurnError, match="cannot be read"):
        storage.from_table(storage.to_table(functools.partial(print, "not a fit")))
    with pytest.raises(ChurnError, match=r"scikit-learn 0\.1"):
        storage.from_table(table.assign(scikit_learn_version="0.1"))


@pytest.mark.parametrize(("gap", "divergences"), [(5, 0), (0, 100)])
def test_a_posterior_that_has_not_converged_is_refused(monkeypatch, gap, divergences):
    chains = np.random.default_rng(0).normal(size=(2, 500, 1)) + np.array([0, gap])[:, None, None]
    monkeypatch.setattr(convergence, "sample", lambda *_: sampler.Trace(chains, divergences))
    with pytest.raises(ChurnError, match="did not converge"):
        convergence.sample_until_converged(
            Marginal(np.eye(1), np.ones(1), None), [np.ones((1, 1))], 0
        )


def test_weighting_restores_balance():
    decisions = Decisions.from_frame(campaign(), FEATURES)
    measured = propensity_diagnostics(decisions, estimate_propensities(decisions, 0), "control")
    balance = measured[measured["subject"] == "risk"].set_index("metric")["value"]
    assert balance["balance_before"] > 0.7
    assert abs(balance["balance_after"]) < 0.1
