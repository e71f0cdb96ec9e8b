"""Weighs the chance that treatments' effects changed at some point.

"No break" and a break before each period are averaged by their marginal likelihood. A break either
ends one treatment's effect, or rescales it and shifts it in log-odds, or does that to all alike.
Evidence is a log Bayes factor against there being no break.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, special

from churn_bandit.stats.arrays import Floats, Integers, Mask
from churn_bandit.train.uplift.change import Change
from churn_bandit.train.uplift.readings import Readings

_DAYS_BETWEEN_BREAKS = 1000
_MOST_ODDS, _LIKELY = 0.4, 0.5
# That treatments are linked, so that a break may reach them all.
_ODDS_LINKED = 0.25
# Prior standard deviations of the three numbers in `Readings`, and of a break in the first two.
_BEFORE_SD, _BREAK_SD = (1.0, 1.0, 0.3), (1.0, 0.2)
# In log-odds, how far the error of foresight may vary between rounds. The data choose among these.
_WOBBLES = (0.05, 0.1, 0.2, 0.4)


def weigh_breaks(readings: list[Readings]) -> list[Change]:
    alone = [_Alone.of(own) for own in readings]
    changes = [
        _with_later_breaks(own.change, its) for own, its in zip(alone, readings, strict=True)
    ]
    if len(alone) < 2:
        return changes
    together = _Together.of(readings, [own.wobble for own in alone])
    besides = [
        _Alone.of(rest, [own.wobble]) for rest, own in zip(together.unexplained, alone, strict=True)
    ]
    gained = sum(one.evidence for one in besides) - sum(one.evidence for one in alone)
    linked = special.expit(np.log(_ODDS_LINKED) + together.evidence + gained)

    def mixed(own: Change, shared: Change, chance_besides: float) -> Change:
        """A break of its own is read from the treatment's results, whatever befell the others."""
        of_own = 1 - linked + linked * chance_besides / max(own.chance, 1e-300)
        return Change.mix([own, shared], np.array([of_own, linked * (1 - chance_besides)]))

    return [
        mixed(own, shared, beside.change.chance)
        for own, shared, beside in zip(changes, together.changes, besides, strict=True)
    ]


def _log_prior(days: Integers, kinds: int) -> Floats:
    """Of each kind of break before each day but the first, and lastly of none."""
    odds = np.repeat(np.diff(days) / _DAYS_BETWEEN_BREAKS / kinds, kinds)
    odds = np.append(odds * _MOST_ODDS / max(odds.sum(), _MOST_ODDS), 1)
    return np.asarray(np.log(odds / odds.sum()))


@dataclass(frozen=True)
class _Alone:
    """One treatment's own breaks."""

    change: Change
    # At the likeliest wobble. Bayes factors compare only if "no break" means the same in each.
    evidence: float
    wobble: float

    @classmethod
    def of(cls, readings: Readings, wobbles: Sequence[float] = _WOBBLES) -> Self:
        fits = [_fit_each(*readings.pooled(wobble)) for wobble in wobbles]
        evidence, means, covariances = map(np.array, zip(*fits, strict=True))
        joint = evidence + _log_prior(readings.days, kinds=2)
        chances = special.softmax(joint)
        # With no break the fit to all periods stands, and its variance is counted elsewhere.
        breaks = [
            Change.on(day, means[wobble, index], covariances[wobble, index] - own[-1])
            for wobble, own in enumerate(covariances)
            for index, day in enumerate(readings.days[1:].repeat(2).tolist())
        ]
        likeliest = chances.sum(axis=1).argmax()
        return cls(
            Change.mix(breaks, chances[:, :-1].ravel()),
            special.logsumexp(joint[likeliest]) - evidence[likeliest, -1],
            wobbles[likeliest],
        )


def _with_later_breaks(first: Change, readings: Readings) -> Change:
    """Looks again at the time since a likely break, as binary segmentation does."""
    if first.chance < _LIKELY:
        return first
    since = readings.since(first.likeliest_day)
    later = _with_later_breaks(_Alone.of(since).change, since)
    return Change.mix([later, first], np.array([first.chance, 1 - first.chance * later.chance]))


@dataclass(frozen=True)
class _Together:
    """A break that reaches all treatments alike.

    They share their controls, whose luck also moves them alike. That much counts as `evidence` of
    a link and is taken out of the readings, but counts only once towards `changes`.
    """

    changes: list[Change]
    evidence: float
    unexplained: list[Readings]

    @classmethod
    def of(cls, readings: list[Readings], wobbles: list[float]) -> Self:
        days = np.unique(np.concatenate([own.days for own in readings]))
        pooled = [own.pooled(wobble)[1:] for own, wobble in zip(readings, wobbles, strict=True)]
        of_controls = np.array([own.share_treated for own in readings])
        steps = [
            [_Step.of(*one, own.days >= day) for one, own in zip(pooled, readings, strict=True)]
            for day in days[1:]
        ]
        moves = [_solve_step(step) for step in steps]
        breaks = [_solve_step(step, _repeats(step, of_controls)) for step in steps]
        prior = _log_prior(days, kinds=1)
        of_moves, of_breaks = (
            prior + np.array([*(one[0] for one in fits), 0]) for fits in (moves, breaks)
        )
        changes, unexplained = [], []
        for index, own in enumerate(readings):
            paths = [step[index].path for step in steps]
            certain = [
                Change.on(day, path[-1, :2] @ mean, path[-1, :2] @ covariance @ path[-1, :2].T)
                for day, path, (_, mean, covariance) in zip(days[1:], paths, breaks, strict=True)
            ]
            changes.append(Change.mix(certain, special.softmax(of_breaks)[:-1]))
            moved = zip(special.softmax(of_moves), paths, moves, strict=False)
            explained = sum(
                (chance * path[:-1] @ fit[1] for chance, path, fit in moved), 0 * own.moments
            )
            unexplained.append(own.less(explained))
        return cls(changes, special.logsumexp(of_moves), unexplained)


@dataclass(frozen=True)
class _Step:
    """One treatment's part in a break on a given day."""

    says: tuple[Floats, Floats]  # X'WX and X'Wy for the break's two numbers
    # Turns those into the three numbers of `Readings`, in each period and lastly today.
    path: Floats

    @classmethod
    def of(cls, grams: Floats, moments: Floats, is_after: Mask) -> Self:
        after = grams[is_after].sum(axis=0)[:, :2]
        # The fit to all periods has already taken up part of the break.
        absorbed = linalg.solve(grams.sum(axis=0) + np.diag(np.power(_BEFORE_SD, -2)), after)
        moment = moments[is_after].sum(axis=0)[:2] - moments.sum(axis=0) @ absorbed
        path = np.append(is_after, True)[:, None, None] * np.eye(3, 2) - absorbed
        return cls((after[:2] - after.T @ absorbed, moment), path)


def _solve_step(step: list[_Step], repeats: float = 1) -> tuple[float, Floats, Floats]:
    gram, moment = (np.sum(one, axis=0) for one in zip(*(own.says for own in step), strict=True))
    return _solve(gram / repeats, moment / repeats, _BREAK_SD)


def _repeats(step: list[_Step], of_controls: Floats) -> float:
    """The design effect of shared controls, given their share of each treatment's variance."""
    weights = np.array([own.says[0][1, 1] for own in step]).clip(min=1e-9)
    common = np.sqrt(weights * of_controls).sum() ** 2
    return float((weights @ (1 - of_controls) + common) / weights.sum())


def _solve(
    gram: Floats, moment: Floats, prior_sd: tuple[float, ...]
) -> tuple[float, Floats, Floats]:
    """The log Bayes factor against all unknowns being 0, and their mean and covariance."""
    covariance = linalg.inv(gram + np.diag(np.power(prior_sd, -2)))
    mean = covariance @ moment
    occam = np.linalg.slogdet(covariance)[1] / 2 - np.log(prior_sd).sum()
    return float(moment @ mean / 2 + occam), mean, covariance


def _fit_each(log_likelihood: float, grams: Floats, moments: Floats) -> tuple[Floats, ...]:
    """A break and a stop before each period but the first, and lastly no change."""
    size = len(_BEFORE_SD + _BREAK_SD)
    same, nothing = np.eye(3, size), np.zeros(3)
    altered, stopped = same + np.eye(3, size, 3), same * [[0], [0], [1]]
    kinds = [(altered, nothing), (stopped, np.array([-1.0, 0, 0]))]
    fits = [_fit(grams, moments, first, *kind) for first in range(1, len(grams)) for kind in kinds]
    evidence, means, covariances = map(
        np.array, zip(*fits, _fit(grams, moments, 0, same, nothing), strict=True)
    )
    return log_likelihood + evidence, means, covariances


def _fit(
    grams: Floats, moments: Floats, first: int, since: Floats, offset: Floats
) -> tuple[float, Floats, Floats]:
    """The log evidence, and the mean and covariance of the latest scale and shift.

    From period `first` on, the three numbers are `since @ unknowns + offset`.
    """
    before = np.eye(*since.shape)
    gram, moment = grams[first:].sum(axis=0), moments[first:].sum(axis=0)
    whole_gram = before.T @ grams[:first].sum(axis=0) @ before + since.T @ gram @ since
    whole_moment = moments[:first].sum(axis=0) @ before + (moment - gram @ offset) @ since
    evidence, mean, covariance = _solve(whole_gram, whole_moment, _BEFORE_SD + _BREAK_SD)
    evidence += float((moment - gram @ offset / 2) @ offset)
    return evidence, (since @ mean + offset)[:2], (since @ covariance @ since.T)[:2, :2]
