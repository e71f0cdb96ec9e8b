"""The risk of churn if left alone: three learners compete out of time, and the best is used."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neural_network import MLPClassifier

from churn_bandit.errors import ChurnError
from churn_bandit.stats import noise
from churn_bandit.stats.arrays import Floats, Integers, Keys, Mask
from churn_bandit.stats.calibration import calibration_error
from churn_bandit.stats.crossfit import fit_boosting, ridge_logistic
from churn_bandit.stats.encoding import Encoder, never_empty
from churn_bandit.stats.parallel import in_parallel
from churn_bandit.train.censoring import left_alone_weights
from churn_bandit.train.leaks import check_against_outcome

DEFAULT_LEARNER = "logistic_regression"
_MIN_CLASS_ROWS = 20
_FOLDS = 3
# With this many rows, two of the folds' models do as well as three.
_MANY_ROWS = 50_000
_NETWORK_ROW_VISITS = 600_000
_RANDOM_TEST_SHARE = 0.25

log = logging.getLogger("churn_bandit")


@dataclass(frozen=True)
class _Rows:
    matrix: Floats
    churned: Integers
    weights: Floats
    customer: Keys

    def __getitem__(self, keep: Mask) -> _Rows:
        return _Rows(self.matrix[keep], self.churned[keep], self.weights[keep], self.customer[keep])

    def has_both_outcomes(self, at_least: int) -> bool:
        return bool(np.bincount(self.churned, minlength=2).min() >= at_least)


def _logistic_regression(rows: _Rows, seed: int) -> Any:
    return ridge_logistic(1 / 0.3, max_iter=300, tol=1e-3).fit(
        rows.matrix, rows.churned, rows.weights
    )


def _gradient_boosting(rows: _Rows, seed: int) -> Any:
    return fit_boosting(rows.matrix, rows.churned, rows.customer, seed, rows.weights)


def _multi_layer_perceptron(rows: _Rows, seed: int) -> Any:
    network = MLPClassifier(
        hidden_layer_sizes=(32, 16),
        alpha=0.3,
        learning_rate_init=0.005,
        batch_size=int(np.clip(len(rows.churned) // 60, min(len(rows.churned), 64), 1024)),
        max_iter=int(np.clip(_NETWORK_ROW_VISITS // len(rows.churned), 8, 20)),
        random_state=seed,
    )
    return network.fit(rows.matrix, rows.churned, sample_weight=rows.weights)


LEARNERS: dict[str, Callable[[_Rows, int], Any]] = {
    DEFAULT_LEARNER: _logistic_regression,
    "gradient_boosting": _gradient_boosting,
    "multi_layer_perceptron": _multi_layer_perceptron,
}


def _log_odds(model: Any, matrix: Floats) -> Floats:
    return np.asarray(special.logit(model.predict_proba(matrix)[:, 1:].clip(1e-6, 1 - 1e-6)))


@dataclass(frozen=True)
class Calibrated:
    """One learner per fold of customers, and Platt scaling of their held-out predictions."""

    models: list[Any]
    scaling: Any | None

    @classmethod
    def fit(cls, learner: str, rows: _Rows, seed: int, fitted_folds: int) -> Calibrated:
        folds = (_FOLDS * noise.uniform(rows.customer, seed, "calibration")).astype(int)
        if not all(rows[folds == fold].has_both_outcomes(3) for fold in range(_FOLDS)):
            return cls([_logistic_regression(rows, seed)], None)
        fit = LEARNERS[learner]
        models = in_parallel(lambda fold: fit(rows[folds != fold], seed), range(fitted_folds))
        held_out = np.empty((len(folds), 1))
        for fold, model in enumerate(models):
            held_out[folds == fold] = _log_odds(model, rows.matrix[folds == fold])
        rows, held_out = rows[folds < fitted_folds], held_out[folds < fitted_folds]
        return cls(models, ridge_logistic(0.01).fit(held_out, rows.churned, rows.weights))

    def predict(self, matrix: Floats) -> Floats:
        log_odds = np.mean([_log_odds(model, matrix) for model in self.models], axis=0)
        if self.scaling is None:
            return np.asarray(special.expit(log_odds[:, 0]))
        return np.asarray(self.scaling.predict_proba(log_odds)[:, 1])


@dataclass(frozen=True)
class RiskFit:
    learner: str
    is_validated_out_of_time: bool
    diagnostics: list[dict[str, object]]
    encoder: Encoder
    calibrated: Calibrated
    is_all_deliberate: bool

    def predict(self, features: pd.DataFrame) -> Floats:
        return self.calibrated.predict(never_empty(self.encoder.transform(features)))


def fit_risk(
    history: pd.DataFrame, features: list[str], seed: int, listed: Mapping[str, str] | None = None
) -> RiskFit:
    """Fit on `customer_id`, `reference_date`, `window_end`, `churned`, the features,
    `days_to_contact` and `days_to_outcome` (see `censoring`) and, where some churn is not
    deliberate, `retained`. For `listed`, see `leaks`."""
    encoder = Encoder.fit(history[features], history["customer_id"])
    churned = history["churned"].to_numpy(np.intp)
    checks = check_against_outcome(encoder, history[features], churned, listed or {})
    matrix = never_empty(encoder.transform(history[features]))
    customer = noise.hash_ids(history["customer_id"])
    weights = left_alone_weights(history, matrix, customer, seed)
    left_alone = history[weights > 0]
    rows = _Rows(matrix, churned, weights, customer)[weights > 0]
    if not rows.has_both_outcomes(1):
        raise ChurnError(
            f"Of {len(left_alone)} past customers who were left alone, {rows.churned.sum()} "
            "churned, so there is no difference to learn: supply more history, or choose a "
            "window (churn_window_months) in which some stay and some leave."
        )

    test_date = left_alone["reference_date"].max()
    is_random_test = np.random.default_rng(seed).random(len(left_alone)) < _RANDOM_TEST_SHARE
    splits = {
        "out_of_time": (
            rows[(left_alone["window_end"] <= test_date).to_numpy()],
            rows[(left_alone["reference_date"] == test_date).to_numpy()],
        ),
        "random_split": (rows[~is_random_test], rows[is_random_test]),
    }
    usable = {
        name: parts
        for name, parts in splits.items()
        if all(part.has_both_outcomes(_MIN_CLASS_ROWS) for part in parts)
    }
    learner, is_validated, grades = DEFAULT_LEARNER, "out_of_time" in usable, {}
    if is_validated:
        graded = in_parallel(lambda name: _grade(name, *usable["out_of_time"], seed), LEARNERS)
        grades = {(name, "out_of_time"): one for name, one in zip(LEARNERS, graded, strict=True)}
        learner, _ = min(grades, key=lambda key: grades[key]["log_loss"])
    if "random_split" in usable:
        grades[learner, "random_split"] = _grade(learner, *usable["random_split"], seed)
    verdict = f"churn risk uses {learner}, " + (
        "the best of three out of time"
        if is_validated
        else "not validated out of time: too little history closed before the latest date"
    )
    log.info(verdict)
    measured: list[dict[str, object]] = [
        {"metric": f"{measure}_{validation}", "subject": name, "value": value}
        for (name, validation), grade in grades.items()
        for measure, value in grade.items()
    ]
    chosen = {"subject": learner, "value": float(is_validated), "note": verdict}
    measured.append({"metric": "is_validated_out_of_time", **chosen})
    diagnostics = [row | {"stage": "risk"} for row in measured]
    diagnostics += [row | {"stage": "features"} for row in checks]
    calibrated = Calibrated.fit(learner, rows, seed, _FOLDS - (len(rows.churned) > _MANY_ROWS))
    is_all_deliberate = bool((history.get("retained", 1 - churned) == 1 - churned).all())
    return RiskFit(learner, is_validated, diagnostics, encoder, calibrated, is_all_deliberate)


def _grade(learner: str, train: _Rows, test: _Rows, seed: int) -> dict[str, float]:
    """One fold's model stands for the three, at a third of the time."""
    predicted = Calibrated.fit(learner, train, seed, fitted_folds=1).predict(test.matrix)
    return {
        "auc": roc_auc_score(test.churned, predicted, sample_weight=test.weights),
        "log_loss": log_loss(test.churned, predicted, sample_weight=test.weights),
        "calibration_error": calibration_error(test.churned, predicted, test.weights),
        "test_rows": len(predicted),
    }
