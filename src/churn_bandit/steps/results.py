"""churn_fit_results"""

from churn_bandit.evaluation.realised import realised_results
from churn_bandit.steps.warehouse import (
    BOOLEAN,
    DATE,
    INTEGER,
    NUMBER,
    TEXT,
    Parts,
    Relation,
    intervals,
    read,
    step,
)


@step(
    reference_date=DATE,
    is_total=BOOLEAN,
    customers_treated=INTEGER,
    retention=NUMBER,
    holdout_retention=NUMBER,
    cost=NUMBER,
    predicted_customers_saved=NUMBER,
    predicted_net_profit=NUMBER,
    note=TEXT,
    **intervals("customers_saved", "net_profit"),
)
def measure_rounds(outcomes: Relation) -> Parts:
    closed = read(outcomes, ["reference_date", "customer_id"])
    if not closed.empty:
        yield "results", realised_results(closed)
