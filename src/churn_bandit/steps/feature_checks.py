"""What the risk and propensity steps say about features before they trust them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from churn_bandit.decisions import Decisions
from churn_bandit.encoding import Encoder, display_name
from churn_bandit.errors import ChurnError
from churn_bandit.evaluation.leaks import share_explained
from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import feature_names, log

# Shares of the label's entropy.
_SUSPECT, _GIVEN_AWAY = 0.6, 0.85


def check_against_outcome(past: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Nothing dates a feature that the user listed, so one that gives the answer is refused."""
    features = past[feature_names(past)]
    encoder = Encoder.fit(features, past["customer_id"])
    explained = share_explained(encoder, features, past["churned"].to_numpy(np.intp))
    for column in explained.index[explained > _GIVEN_AWAY]:
        if feature := run.listed_features.get(column):
            raise ChurnError(
                f"The feature {feature} all but determines who stayed, so it was probably recorded "
                "afterwards: remove it from churn_feature_columns or churn_customer_attributes."
            )
    unused = sorted(set(features) - {column.feature for column in encoder.columns})
    return pd.DataFrame(
        [
            *_suspects(explained, "outcome", "who stayed: check that it was known beforehand"),
            *(
                {"metric": "feature_unused", "subject": display_name(name), "value": 1}
                for name in unused
            ),
        ]
    )


def check_against_treatment(decisions: Decisions) -> pd.DataFrame:
    explained = share_explained(decisions.encoder, decisions.features, np.sign(decisions.arm))
    meaning = "who was treated: few customers can be compared, or it was recorded afterwards"
    return pd.DataFrame(_suspects(explained, "treatment", meaning))


def _suspects(explained: pd.Series, label: str, meaning: str) -> Iterator[dict[str, object]]:
    for feature, share in explained[explained > _SUSPECT].nlargest(3).items():
        name = display_name(feature)
        note = f"the feature {name} all but determines {meaning}"
        log.info(note)
        yield {"metric": f"determines_{label}", "subject": name, "value": share, "note": note}
