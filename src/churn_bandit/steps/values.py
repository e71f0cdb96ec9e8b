"""churn_fit_values"""

from churn_bandit.steps.run import Run
from churn_bandit.steps.warehouse import (
    DATE,
    NUMBER,
    TEXT,
    Parts,
    Relation,
    read,
    read_customers,
    step,
)
from churn_bandit.value import lifetime_multiple, lifetime_values


@step(
    customer_id=TEXT,
    reference_date=DATE,
    lifetime_value=NUMBER,
    value_source=TEXT,
    window_revenue=NUMBER,
)
def value_customers(run: Relation, history: Relation, candidates: Relation) -> Parts:
    settings = Run.read(run)
    multiple = lifetime_multiple(
        retention=1 - read(history.select("churned"))["churned"].mean(),
        window_years=settings.window_length_in_days / 365.25,
        annual_discount=settings.annual_discount,
    )
    money = candidates.select("customer_id", "reference_date", "lifetime_value", "window_revenue")
    for customers in read_customers(money):
        values = lifetime_values(customers, multiple, settings.margin_rate, settings.default_value)
        yield "values", customers.assign(**values)
