import numpy as np
import pytest
from scipy.special import expit

from churn_bandit.stats.hierarchical import HierarchicalLogistic, _Gaussian


def test_solving_arm_by_arm_gives_the_joint_posterior():
    rng, arms, size = np.random.default_rng(0), 3, 4
    designs, prior = rng.normal(size=(arms, 30, size)), rng.uniform(0.01, 1, (arms + 1, size))
    response = rng.normal(size=(arms, 30))
    solved = _Gaussian.of(designs.mT @ designs, np.einsum("ari,ar->ai", designs, response), prior)

    to_whole = np.kron(np.c_[np.ones(arms), np.eye(arms)], np.eye(size)).reshape(arms, size, -1)
    joint = np.vstack(designs @ to_whole)
    covariance = np.linalg.inv(joint.T @ joint + np.diag(1 / prior.ravel()))
    assert solved.mean.ravel() == pytest.approx(covariance @ joint.T @ response.ravel())
    assert solved.variance.ravel() == pytest.approx(covariance.diagonal())
    drawn = np.vstack([solved.errors(rng) for _ in range(1000)])
    gap = to_whole[1] - to_whole[0]
    assert np.cov((drawn[..., 1] - drawn[..., 0]).T) == pytest.approx(
        gap @ covariance @ gap.T, abs=0.004
    )


def test_one_strong_departure_is_kept_and_the_useless_ones_fade():
    rng, truth = np.random.default_rng(0), np.zeros((40, 2))
    truth[0], truth[1, 1] = 1, 0.8
    designs = rng.normal(size=(2, 3000, 40)).astype(np.float32)
    by_arm = [
        (design, 1 * (rng.random(3000) < expit(design @ own)), np.ones(3000))
        for design, own in zip(designs, truth.T, strict=True)
    ]
    fitted = HierarchicalLogistic.fit(by_arm, np.zeros(40, int), np.array([[0.003, 4e-4]]), 0)
    assert fitted.coefficients[:2] == pytest.approx(truth[:2], abs=0.12)
    assert fitted.coefficients[2:].std() < 0.02  # Unshrunk, it would be 0.04.
