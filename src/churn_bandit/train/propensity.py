"""How likely each past decision was to go to each arm: cross-fitted and calibrated."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import optimize, special

from churn_bandit.stats.arrays import Floats, Integers, Mask, column_major
from churn_bandit.stats.crossfit import AdditiveLogistic, assign_folds, fit_boosting
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.decisions import Decisions

# An arm with fewer rows says nothing about whom it targeted, and keeps its plain share.
_MIN_MODELLED_ROWS = 30
_TINY = 1e-6
_LEAST_LOG_SHARE = -7
# By default the lower bounds of all arms add up to this.
_BOUNDED_MASS = 0.1


@dataclass(frozen=True)
class Propensities:
    """`by_arm` is rows by arms. `received` is for the arm each row got: logged where known."""

    by_arm: Floats
    received: Floats
    is_logged: Mask
    lower: Floats
    upper: Floats
    method: Literal["clip", "trim"] = "clip"

    def is_out_of_bounds(self, arm: Integers) -> Mask:
        outside = (self.received < self.lower[arm]) | (self.received > self.upper[arm])
        return outside & ~self.is_logged

    def bounded(self, arm: Integers) -> Floats:
        """The propensity to report and weight by."""
        if self.method == "trim":
            return self.received
        clipped = np.clip(self.received, self.lower[arm], self.upper[arm])
        return np.where(self.is_logged, self.received, clipped)

    def inverse(self, arm: Integers) -> Floats:
        is_trimmed = self.is_out_of_bounds(arm) & (self.method == "trim")
        return np.where(is_trimmed, 0.0, 1 / self.bounded(arm))

    def weights(self, decisions: Decisions) -> Floats:
        """A row of an issued round also stands for those of its arm who were not sampled."""
        return np.where(
            decisions.is_issued, 1 / chance_of_inclusion(decisions), self.inverse(decisions.arm)
        )


def chance_of_inclusion(decisions: Decisions) -> Floats:
    """For an issued round: the chance of getting this arm, and of then being sampled."""
    chances = decisions.logged_by_arm * decisions.sampling_rate
    return np.asarray((chances * decisions.received).sum(axis=1))


def choose_bounds(decisions: Decisions, given: tuple[float, float] | None) -> tuple[Floats, Floats]:
    """By default [0.05, 0.95] for two arms of similar size; wider for more, and for a rare arm."""
    if given is not None:
        return np.full(decisions.arms, given[0]), np.full(decisions.arms, given[1])
    shares = np.bincount(decisions.arm, minlength=decisions.arms) / max(len(decisions), 1)
    lower = np.maximum(
        np.minimum(_BOUNDED_MASS / max(int((shares > 0).sum()), 2), shares / 4), _TINY
    )
    return lower, 1 - (lower.sum() - lower)


def estimate_propensities(
    decisions: Decisions,
    seed: int,
    bounds: tuple[float, float] | None = None,
    method: Literal["clip", "trim"] = "clip",
) -> Propensities:
    is_issued = decisions.is_issued
    is_logged = is_issued | ~np.isnan(decisions.logged)
    by_arm = _issued_chances(decisions)
    if not is_issued.all():
        by_arm[~is_issued] = _estimate(
            decisions[~is_issued] if is_issued.any() else decisions, seed
        )
    own = by_arm[np.arange(len(decisions)), decisions.arm]
    received = np.where(is_logged & ~is_issued, _rescale_logged(decisions, by_arm), own)
    return Propensities(by_arm, received, is_logged, *choose_bounds(decisions, bounds), method)


def _issued_chances(decisions: Decisions) -> Floats:
    """The logged chances, given the rows that are here: a sample, of the arms carried out."""
    rounds = pd.DataFrame(decisions.received).groupby([decisions.day, decisions.is_issued])
    is_present = rounds.transform("max").to_numpy()
    chances = decisions.logged_by_arm * is_present * decisions.sampling_rate
    return chances / chances.sum(axis=1, keepdims=True)


def _rescale_logged(decisions: Decisions, by_arm: Floats) -> Floats:
    """A logged probability speaks of all customers, but only a sample of each arm was kept."""
    logged, rates = decisions.logged, decisions.sampling_rate
    others = (1 - decisions.received) * by_arm.clip(min=1e-12)
    others_rate = (others.sum(axis=1) + 1e-300) / ((others / rates).sum(axis=1) + 1e-300)
    kept = logged * (decisions.received * rates).sum(axis=1)
    rescaled = kept / (kept + (1 - logged) * others_rate)
    return np.where((rates == 1).all(axis=1), logged, rescaled)


def _estimate(decisions: Decisions, seed: int) -> Floats:
    shares = pd.DataFrame(decisions.received).groupby(decisions.period).transform("mean").to_numpy()
    modelled = np.flatnonzero(decisions.received.sum(axis=0) >= _MIN_MODELLED_ROWS)
    folds = assign_folds(decisions.customer, seed)
    rows = np.isin(decisions.arm, modelled)
    if len(modelled) < 2 or not decisions.matrix.size or _lacks_an_arm(decisions, folds, modelled):
        return np.asarray(shares)

    log_shares = np.log(np.maximum(shares[:, modelled], _TINY))
    context = np.column_stack(
        [np.maximum(log_shares, _LEAST_LOG_SHARE), np.log(decisions.control_sampling_rate)]
    )
    matrix = np.column_stack([decisions.matrix, context - context.mean(axis=0)])

    def predict_fold(fold: int) -> Floats:
        train = rows & (folds != fold)
        arm = decisions.arm[train]
        linear = AdditiveLogistic.fit(matrix[train], arm)
        trees = fit_boosting(
            matrix[train],
            arm,
            decisions.customer[train],
            seed,
            learning_rate=0.15,
            max_leaf_nodes=4,
        )
        held_out = column_major(matrix[folds == fold])
        return np.stack([model.predict_proba(held_out) for model in (linear, trees)])

    predictions = np.empty((2, len(decisions), len(modelled)))
    for fold, predicted in enumerate(in_parallel(predict_fold, range(folds.max() + 1))):
        predictions[:, folds == fold] = predicted
    log_ratios = np.log(np.maximum(predictions, _TINY)) - log_shares
    # An arm that nobody got in a period was not on offer then.
    offset = np.where(shares[:, modelled] > 0, log_shares, -1e3)
    stacking = _calibrate(log_ratios[:, rows], offset[rows], decisions.received[rows][:, modelled])
    calibrated = special.softmax(offset + np.tensordot(stacking, log_ratios, 1), axis=1)
    by_arm = np.array(shares)
    by_arm[:, modelled] = calibrated * shares[:, modelled].sum(axis=1, keepdims=True)
    return by_arm


def _lacks_an_arm(decisions: Decisions, folds: Integers, arms: Integers) -> bool:
    return any(len(np.unique(folds[decisions.arm == arm])) < 2 for arm in arms)


def _calibrate(log_ratios: Floats, offset: Floats, received: Floats) -> Floats:
    """The weight on each learner's departure from the plain shares: none, in a trial."""

    def loss(stacking: Floats) -> tuple[float, Floats]:
        log_odds = special.log_softmax(offset + np.tensordot(stacking, log_ratios, 1), axis=1)
        slope = np.tensordot(log_ratios, np.exp(log_odds) - received, 2)
        return -float((log_odds * received).sum()), slope

    start = np.full(len(log_ratios), 0.5)
    return np.asarray(optimize.minimize(loss, start, jac=True, bounds=[(0, 2)] * len(start)).x)
