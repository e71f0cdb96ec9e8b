import pandas as pd
import pytest

from churn_bandit.score.retention import untreated_retention


def test_retention_is_the_complement_of_risk_unless_an_uplift_would_not_fit():
    uplift = pd.Series([0.1, -0.1, 0.3, 0.0, -0.2, 0.1], index=[0, 0, 1, 1, 2, 2])
    retention = untreated_retention(pd.Series([0.4, 0.05, 0.9]), uplift)
    assert retention.tolist() == pytest.approx([0.6, 0.7, 0.2])
