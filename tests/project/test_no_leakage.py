import pandas as pd
import pytest

from tests.harness import assert_same
from tests.samples import log_inputs

DATE = "2025-04-01"
RESULTS = ["churn_scores", "churn_uplift_posteriors", "churn_assignments"]


@pytest.mark.samples
def test_neither_the_future_nor_row_order_changes_a_result(project):
    def results(**tables):
        project.load(**tables).run(
            "+churn_assignments +churn_scores", reference_date=DATE, margin_rate=0.3, budget=300
        )
        return [project.table(name) for name in RESULTS]

    inputs = log_inputs()
    original = results(**inputs)
    assert original[2]["treatment"].nunique() > 1

    events, contacts = inputs["events"], inputs["contacts"]
    is_future = events["event_at"] >= DATE
    assert is_future.any()
    midnight = events[is_future].assign(
        event_at=pd.Timestamp(DATE), event_type="buy_order", quantity=9
    )
    deleted = inputs | {
        "events": events[~is_future],
        "contacts": contacts[contacts["contacted_at"] < DATE],
    }
    changed = inputs | {
        "events": pd.concat([events[~is_future], midnight]),
        "contacts": pd.concat(
            [contacts, contacts.assign(contacted_at=pd.Timestamp(DATE), treatment="gift")]
        ),
    }
    for tables in (deleted, changed):
        shuffled = {name: frame.sample(frac=1, random_state=1) for name, frame in tables.items()}
        for before, after in zip(original, results(**shuffled), strict=True):
            assert_same(before, after, check_exact=True)
