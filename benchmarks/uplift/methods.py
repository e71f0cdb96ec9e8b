"""Our model and its peers behind one signature. None of them sees the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from churn_bandit.train.decisions import Decisions
from churn_bandit.train.propensity import estimate_propensities
from churn_bandit.train.uplift.model import fit_uplift
from churn_bandit.train.uplift.pseudo_outcome import WeightedDecisions


@dataclass(frozen=True)
class Estimate:
    """Future rows by treatments. The interval is 90%, where a method gives one."""

    mean: np.ndarray
    lower: np.ndarray | None = None
    upper: np.ndarray | None = None
    sd: np.ndarray | None = None


@dataclass(frozen=True)
class Task:
    past: pd.DataFrame
    future: pd.DataFrame
    seed: int
    cores: int = 1

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions.from_frame(self.past, list(self.future.columns))

    # Peers get our scaled features, which spares the linear ones the skew.
    @cached_property
    def new_matrix(self) -> np.ndarray:
        return self.decisions.encoder.transform(self.future)

    @cached_property
    def groups(self) -> np.ndarray:
        return pd.factorize(self.decisions.customer)[0]

    @cached_property
    def chance(self) -> np.ndarray:
        """Cross-fitted propensities: the mean of a linear and a boosted model, clipped."""
        matrix, arm = self.decisions.matrix, self.decisions.arm
        models = [LogisticRegression(max_iter=500), self.boosting(classify=True, is_gentle=True)]
        options = {"cv": GroupKFold(3), "groups": self.groups, "method": "predict_proba"}
        chances = [cross_val_predict(model, matrix, arm, **options) for model in models]
        return np.mean(chances, axis=0).clip(0.02, 0.98)

    @cached_property
    def chance_against_control(self) -> dict[int, np.ndarray]:
        pairs = self.chance[:, 1:] / (self.chance[:, 1:] + self.chance[:, :1])
        return dict(enumerate(pairs.T, start=1))

    def boosting(self, classify: bool = False, is_gentle: bool = False, capacity: float = 1) -> Any:
        """Effects and propensities are weaker signals than outcomes, so they get gentler trees."""
        from lightgbm import LGBMClassifier, LGBMRegressor

        return (LGBMClassifier if classify else LGBMRegressor)(
            n_estimators=round(capacity * (100 if is_gentle else 150)),
            learning_rate=0.03 if is_gentle else 0.05,
            num_leaves=7 if is_gentle else 15,
            min_child_samples=int(np.clip(len(self.past) / 100, 30, 200) / capacity),
            subsample=0.8,
            subsample_freq=1,
            n_jobs=self.cores,
            random_state=self.seed,
            verbose=-1,
        )


def churn_bandit(task: Task) -> Estimate:
    propensities = estimate_propensities(task.decisions, task.seed)
    weighted = WeightedDecisions.of(task.decisions, propensities)
    posteriors = fit_uplift(weighted, task.seed).predict(task.future)
    wide = posteriors.pivot(columns="treatment")
    return Estimate(
        *(wide[f"uplift_{part}"].to_numpy(float) for part in ("mean", "lower", "upper", "sd"))
    )


def _causalml(learner: Any, task: Task, **fit: Any) -> Any:
    learner.fit(
        X=task.decisions.matrix, treatment=task.decisions.arm, y=task.decisions.retained, **fit
    )
    return learner


def causalml_s(task: Task, capacity: float = 1) -> Estimate:
    from causalml.inference.meta import BaseSClassifier

    learner = BaseSClassifier(task.boosting(classify=True, capacity=capacity), control_name=0)
    return Estimate(_causalml(learner, task).predict(task.new_matrix))


def causalml_t(task: Task, capacity: float = 1) -> Estimate:
    from causalml.inference.meta import BaseTClassifier

    learner = BaseTClassifier(task.boosting(classify=True, capacity=capacity), control_name=0)
    return Estimate(_causalml(learner, task).predict(task.new_matrix))


def causalml_x(task: Task, capacity: float = 1) -> Estimate:
    from causalml.inference.meta import BaseXClassifier

    learner = BaseXClassifier(
        outcome_learner=task.boosting(classify=True),
        effect_learner=task.boosting(is_gentle=True, capacity=capacity),
        control_name=0,
    )
    model = task.boosting(classify=True, is_gentle=True).fit(
        task.decisions.matrix, task.decisions.arm
    )
    new = model.predict_proba(task.new_matrix).clip(0.02, 0.98)
    chance = dict(enumerate((new[:, 1:] / (new[:, 1:] + new[:, :1])).T, start=1))
    fitted = _causalml(learner, task, p=task.chance_against_control)
    return Estimate(fitted.predict(task.new_matrix, p=chance))


def causalml_r(task: Task, capacity: float = 1) -> Estimate:
    """One fit per treatment, so that the outcome model matches the pair's propensity."""
    from causalml.inference.meta import BaseRClassifier

    past, effects = task.decisions, []
    for arm, chance in task.chance_against_control.items():
        pair = np.isin(past.arm, [0, arm])
        learner = BaseRClassifier(
            outcome_learner=task.boosting(classify=True),
            effect_learner=task.boosting(is_gentle=True, capacity=capacity),
            control_name=0,
            n_fold=3,
            random_state=task.seed,
        )
        learner.cv_n_jobs = task.cores
        learner.fit(
            X=past.matrix[pair],
            treatment=past.arm[pair],
            y=past.retained[pair],
            p=chance[pair],
            verbose=False,
        )
        effects.append(learner.predict(task.new_matrix))
    return Estimate(np.hstack(effects))


def _econml(learner: Any, task: Task) -> Estimate:
    past = task.decisions
    learner.fit(past.retained, past.arm, X=past.matrix, groups=task.groups)
    arms = range(1, past.arms)
    inferred = [learner.effect_inference(task.new_matrix, T0=0, T1=arm) for arm in arms]
    columns = [[one.point_estimate, *one.conf_int(alpha=0.1), one.stderr] for one in inferred]
    return Estimate(*np.transpose(columns, (1, 2, 0)))


def econml_linear_dr(task: Task, capacity: float = 1) -> Estimate:
    from econml.dr import LinearDRLearner

    learner = LinearDRLearner(
        model_regression=task.boosting(capacity=capacity),
        model_propensity=task.boosting(classify=True, is_gentle=True),
        min_propensity=0.02,
        cv=3,
        random_state=task.seed,
    )
    return _econml(learner, task)


def econml_forest(task: Task, capacity: float = 1, trees: int = 200) -> Estimate:
    from econml.dml import CausalForestDML

    learner = CausalForestDML(
        model_y=task.boosting(),
        model_t=task.boosting(classify=True, is_gentle=True),
        discrete_treatment=True,
        n_estimators=trees,
        min_samples_leaf=int(np.clip(len(task.past) / 300, 10, 100) / capacity),
        cv=3,
        n_jobs=task.cores,
        random_state=task.seed,
    )
    return _econml(learner, task)


def transformed_outcome(task: Task) -> Estimate:
    signed = task.decisions.retained[:, None] * task.decisions.received / task.chance
    model = LinearRegression().fit(task.decisions.matrix, signed[:, 1:] - signed[:, :1])
    return Estimate(model.predict(task.new_matrix))


def churn_risk(task: Task, capacity: float = 1) -> Estimate:
    """Shares each treatment's average effect out in proportion to the risk of churn."""
    past = task.decisions
    model = task.boosting(classify=True, capacity=capacity).fit(
        past.matrix[past.arm == 0], past.retained[past.arm == 0]
    )
    risk = model.predict_proba(task.new_matrix)[:, :1]
    weights = past.received / task.chance
    means = past.retained @ weights / weights.sum(axis=0)
    return Estimate(risk / risk.mean() * (means[1:] - means[0]))


OURS = "churn_bandit"
# `capacity` scales the number of trees up, and the least size of a leaf down.
TUNED: dict[str, Callable[[Task, float], Estimate]] = {
    method.__name__: method
    for method in (
        causalml_s,
        causalml_t,
        causalml_x,
        causalml_r,
        econml_linear_dr,
        econml_forest,
        churn_risk,
    )
}
UNTUNED: dict[str, Callable[[Task], Estimate]] = {
    method.__name__: method for method in (churn_bandit, transformed_outcome)
}
METHODS = [*UNTUNED, *TUNED]
