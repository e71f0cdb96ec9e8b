from decimal import Decimal
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse

from churn_bandit.decide import allocation
from churn_bandit.decide.allocation import Limits, allocate, of_arm, relax


def bound(value, cost, limits):
    """The whole linear relaxation, handed to HiGHS in one piece."""
    customers, treatments = value.shape
    rows = [
        sparse.kron(sparse.eye(customers), np.ones((1, treatments))),
        cost.reshape(1, -1),
        sparse.kron(np.ones((1, customers)), sparse.eye(treatments)),
    ]
    sides = np.r_[np.ones(customers), limits.budget, limits.capacity].clip(max=1e12)
    return -optimize.linprog(-value.clip(min=-1).ravel(), sparse.vstack(rows), sides).fun


@st.composite
def problems(draw, sizes):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(sizes), draw(st.integers(1, 4))
    cost = rng.choice([0, 0.1, 0.7, 3.3, 12], shape[1]) * np.ones(shape)
    if draw(st.booleans()):
        cost = (cost * rng.uniform(0.5, 1.5, shape)).round(2)
    value = rng.normal(1, 2, shape) * (1 + np.sqrt(cost))
    value = value.round() if draw(st.booleans()) else value  # Ties.
    value[rng.random(shape) < 0.1] = -np.inf
    budget = round(draw(st.sampled_from([0, 0.1, 0.3, 5])) * cost.mean() * shape[0], 2)
    capacity = np.floor(rng.choice([0, 0.1, 0.3, np.inf, np.inf], shape[1]) * shape[0])
    return value, cost, Limits(budget, capacity)


@given(problems(st.integers(1, 60)))
def test_no_limit_is_ever_exceeded(problem):
    value, cost, limits = problem
    arm = allocate(*problem).arm
    assert sum(Decimal(f"{spent:.2f}") for spent in of_arm(cost, arm)) <= Decimal(
        str(limits.budget)
    )
    assert (np.bincount(arm, minlength=value.shape[1] + 1)[1:] <= limits.capacity).all()
    assert (of_arm(value, arm)[arm > 0] > 0).all()


@given(problems(st.sampled_from([900, 2500])))
def test_value_is_within_half_a_percent_of_the_bound(problem):
    value, cost, limits = problem
    arm = allocate(*problem).arm
    assert limits.after(arm, cost).is_respected
    assert of_arm(value, arm).sum() >= 0.995 * bound(*problem) - 1e-9


@given(problems(st.sampled_from([40, 1500])))
def test_a_row_that_stands_for_several_customers_is_worth_as_many_copies(problem):
    value, cost, limits = problem
    copies = np.random.default_rng(0).choice([1, 1, 1, 5], len(value))
    given_to = relax(value, cost, limits, copies).shares * copies[:, None]
    assert (given_to * cost).sum() <= limits.budget + 1e-6
    assert (given_to.sum(axis=0) <= limits.capacity + 1e-6).all()
    value = np.where(cost <= limits.budget, value, -1).clip(min=-1)
    best = bound(value.repeat(copies, axis=0), cost.repeat(copies, axis=0), limits)
    assert (given_to * value).sum() == pytest.approx(best, rel=1e-4, abs=1e-6)


def test_a_budget_is_spent_to_the_cent_among_identical_customers():
    arm = allocate(np.ones((10, 1)), np.full((10, 1), 0.1), Limits(0.3, np.array([np.inf]))).arm
    assert arm.sum() == 3


def test_the_price_is_what_more_budget_would_earn():
    rng = np.random.default_rng(0)
    value, cost = rng.normal(5, 5, (3000, 2)), np.tile([1.0, 4], (3000, 1))
    less, more = (Limits(budget, np.full(2, np.inf)) for budget in (1000, 1010))
    earned = (bound(value, cost, more) - bound(value, cost, less)) / 10
    assert allocate(value, cost, less).prices.budget == pytest.approx(earned, rel=0.02)


def test_a_few_places_on_the_best_offers_do_not_send_everyone_to_the_solver():
    rng, shape = np.random.default_rng(0), (20_000, 10)
    value = rng.lognormal(size=(shape[0], 1)) * rng.normal(np.linspace(1, 4, 10), 0.5, shape)
    limits = Limits(np.inf, np.r_[[np.inf] * 4, 200, 50, 20, 10, 5, 3])
    with patch.object(allocation, "solve", wraps=allocation.solve) as solve:
        arm = allocate(value, np.ones(shape), limits).arm
    assert np.bincount(arm)[5:].tolist() == limits.capacity[4:].tolist()
    assert max(len(call.args[0]) for call in solve.call_args_list) < shape[0] / 3
