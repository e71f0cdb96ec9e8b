"""Finds a feature that gives away the outcome or the treatment."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from churn_bandit.errors import ChurnError
from churn_bandit.stats.arrays import Integers
from churn_bandit.stats.encoding import Encoder, display_name

_MIN_ROWS, _MAX_ROWS, _MIN_MINORITY_ROWS = 200, 5000, 20
# Shares of the label's entropy.
_SUSPECT, _GIVEN_AWAY = 0.6, 0.85
_NAMED_SUSPECTS = 3

log = logging.getLogger("churn_bandit")


def check_against_outcome(
    encoder: Encoder, features: pd.DataFrame, churned: Integers, listed: Mapping[str, str]
) -> list[dict[str, object]]:
    """Nothing dates a feature that the user `listed`, so one that gives the answer is refused."""
    explained = _share_explained(encoder, features, churned)
    for column in explained.index[explained > _GIVEN_AWAY]:
        if column in listed:
            raise ChurnError(
                f"The feature {listed[column]} all but determines who stayed, so it was probably "
                "recorded afterwards: remove it from churn_feature_columns or "
                "churn_customer_attributes."
            )
    unused = sorted(set(features) - {column.feature for column in encoder.columns})
    return [
        *_suspects(explained, "outcome", "who stayed: check that it was known beforehand"),
        *({"metric": "feature_unused", "subject": display_name(one), "value": 1} for one in unused),
    ]


def check_against_treatment(
    encoder: Encoder, features: pd.DataFrame, arm: Integers
) -> list[dict[str, object]]:
    meaning = "who was treated: few customers can be compared, or it was recorded afterwards"
    return list(_suspects(_share_explained(encoder, features, np.sign(arm)), "treatment", meaning))


def _suspects(explained: pd.Series, label: str, meaning: str) -> Iterator[dict[str, object]]:
    for feature, share in explained[explained > _SUSPECT].nlargest(_NAMED_SUSPECTS).items():
        name, note = display_name(feature), f"all but determines {meaning}"
        log.info("the feature %s %s", name, note)
        yield {"metric": f"determines_{label}", "subject": name, "value": share, "note": note}


def _share_explained(encoder: Encoder, rows: pd.DataFrame, label: Integers) -> pd.Series:
    """Per feature, the share of the label's entropy that a small tree on it alone removes."""
    spaced = slice(None, None, 1 + len(rows) // _MAX_ROWS)
    matrix, label = encoder.transform(rows[spaced]), label[spaced]
    if len(label) < _MIN_ROWS or np.bincount(label, minlength=2).min() < _MIN_MINORITY_ROWS:
        return pd.Series(dtype=float)
    owners = np.array([column.feature for column in encoder.columns])

    def explained(feature: str) -> float:
        learner = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=8, min_samples_leaf=10, random_state=0
        )
        tree = learner.fit(matrix[:, owners == feature], label).tree_
        left = np.average(tree.impurity, weights=tree.n_node_samples * (tree.children_left < 0))
        return float(1 - left / tree.impurity[0])

    return pd.Series({str(one): explained(one) for one in np.unique(owners)}, dtype=float)
