"""A fit as rows of text. skops stores data alone, and builds only the types listed here."""

import base64
import functools
import threading
import zipfile
from typing import Any

import pandas as pd
import sklearn
from skops import io

from churn_bandit.errors import ChurnError

_PART_CHARACTERS = 1_000_000
_loading = threading.Lock()
_TRUSTED = [
    f"{module}.{name}"
    for module, names in {
        "churn_bandit.stats.encoding": ["Curve", "Encoder", "Indicator"],
        "churn_bandit.stats.hierarchical": ["HierarchicalLogistic"],
        "churn_bandit.stats.splines": ["Spline"],
        "churn_bandit.train.risk": ["Calibrated", "RiskFit"],
        "churn_bandit.train.spend": ["Ratio", "SpendFit"],
        "churn_bandit.train.value": ["ValueFit"],
        "churn_bandit.train.uplift.basis": ["Term"],
        "churn_bandit.train.uplift.change": ["Change"],
        "churn_bandit.train.uplift.convergence": ["Convergence"],
        "churn_bandit.train.uplift.layer": ["Posterior"],
        "churn_bandit.train.uplift.learners": ["Fold", "Learners"],
        "churn_bandit.train.uplift.model": ["UpliftFit"],
        "churn_bandit.train.uplift.overlap": ["Overlap"],
        "churn_bandit.train.uplift.retention": ["Logistic", "Trees"],
        "churn_bandit.train.uplift.rules": ["Factor", "Rule"],
        "churn_bandit.train.uplift.segments": ["Segments"],
        "sklearn.ensemble._hist_gradient_boosting.predictor": ["TreePredictor"],
        "sklearn.neural_network._stochastic_optimizers": ["AdamOptimizer"],
        "sklearn.tree._tree": ["Tree"],
    }.items()
    for name in names
]


def to_table(fit: object) -> pd.DataFrame:
    text = base64.b64encode(io.dumps(fit, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    starts = range(0, len(text), _PART_CHARACTERS)
    parts = [text[start : start + _PART_CHARACTERS].decode() for start in starts]
    return pd.DataFrame(
        {"part": range(len(parts)), "content": parts, "scikit_learn_version": sklearn.__version__}
    )


def from_table(table: pd.DataFrame) -> Any:
    if (version := table["scikit_learn_version"].iloc[0]) != sklearn.__version__:
        raise ChurnError(
            f"The stored fit was made with scikit-learn {version} and this run has "
            f"{sklearn.__version__}: build again with tag:churn_train."
        )
    with _loading:
        return _loaded("".join(table.sort_values("part")["content"]))


@functools.lru_cache(maxsize=3)  # Several models of one run read the same three fits.
def _loaded(content: str) -> Any:
    try:
        return io.loads(base64.b64decode(content), trusted=_TRUSTED)
    except (TypeError, ValueError, zipfile.BadZipFile) as error:
        raise ChurnError(
            f"The stored fit cannot be read ({error}): build again with tag:churn_train."
        ) from error
