"""Predicted spend on two public logs, beside BG/NBD with Gamma-Gamma."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy import optimize
from scipy.special import gammaln, hyp2f1

from benchmarks.tables import print_markdown
from tests.harness import ROOT, Project

# Each date is the last with a whole window after it.
DATES = {"online_retail": ("2011-08-09", 4), "complete_journey": ("2017-12-01", 1)}


def _likeliest(log_likelihood: object, size: int) -> np.ndarray:
    found = optimize.minimize(
        lambda logs: -log_likelihood(*np.exp(logs)).mean(), np.zeros(size), bounds=[(-8, 8)] * size
    )
    return np.exp(found.x)


def bg_nbd_gamma_gamma(days: pd.DataFrame, horizon: float) -> pd.Series:
    """Expected spend of those who buy again (Fader, Hardie and Lee, 2005).

    `days` has a row per customer and day of purchase, with its `age` in weeks and its `amount`.
    """
    by_customer = days.groupby("customer_id")
    x, age = by_customer.size() - 1, by_customer["age"].max()
    recency, spend = age - by_customer["age"].min(), by_customer["amount"].mean()

    def purchases(r: float, alpha: float, a: float, b: float) -> pd.Series:
        common = gammaln(r + x) - gammaln(r) + r * np.log(alpha)
        common += gammaln(a + b) + gammaln(b + x) - gammaln(b) - gammaln(a + b + x)
        dead = np.log(a / (b + x.clip(lower=1) - 1)) - (r + x) * np.log(alpha + recency)
        return common + np.logaddexp(-(r + x) * np.log(alpha + age), dead.where(x > 0, -np.inf))

    def baskets(p: float, q: float, v: float) -> pd.Series:
        n = x + 1
        likelihood = gammaln(p * n + q) - gammaln(p * n) - gammaln(q) + q * np.log(v)
        return likelihood + p * n * np.log(spend * n) - (p * n + q) * np.log(spend * n + v)

    (r, alpha, a, b), (p, q, v) = _likeliest(purchases, 4), _likeliest(baskets, 3)
    z = horizon / (alpha + age + horizon)
    # Euler's transformation of the published form, which overflows for frequent buyers.
    fading = (1 - z) ** (a - 1) * hyp2f1(a + b - 1 - r, a - 1, a + b + x - 1, z)
    if_alive = (a + b + x - 1) / (a - 1) * (1 - fading)
    basket = p * (v + (x + 1) * spend) / (p * (x + 1) + q - 1)
    # Whoever buys again was alive, so that chance cancels.
    return if_alive / (1 - (1 - z) ** (r + x)) * basket


def predictions(recipe: str, data: Path) -> pd.DataFrame:
    """One row per active customer who went on to buy in the window."""
    date, months = DATES[recipe]
    start = pd.Timestamp(date)
    before, end = start - pd.DateOffset(months=months), start + pd.DateOffset(months=months)
    text = (ROOT / f"docs/recipes/{recipe}.yml").read_text().replace("data/", f"{data}/")
    settings = {name.removeprefix("churn_"): value for name, value in yaml.safe_load(text).items()}
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        project.inputs = settings.pop("inputs")
        project.run("+churn_customer_values", reference_date=date, **settings)
        ours = project.table("churn_customer_values").set_index("customer_id")["window_revenue"]
        days = project.query("""
            select customer_id, event_date, cast(sum(amount) as double) as amount,
                bool_or(is_purchase) as bought
            from main_churn_work.churn_events where amount is not null group by all
        """)
    past = days.query("event_date < @start and amount > 0")
    past = past.assign(age=(start - past["event_date"]).dt.days / 7)
    spent = {
        name: days[days["event_date"].between(*span, inclusive="left")].groupby("customer_id")
        for name, span in (("past", (before, start)), ("actual", (start, end)))
    }
    columns = {name: rows["amount"].sum() for name, rows in spent.items()}
    columns |= {"churn_bandit": ours, "BG/NBD": bg_nbd_gamma_gamma(past, (end - start).days / 7)}
    return (
        pd.DataFrame(columns)
        .loc[spent["actual"]["bought"].any().loc[lambda has: has].index]
        .dropna()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    data, table = parser.parse_args().data.resolve(), {}
    for recipe in DATES:
        rows = predictions(recipe, data)
        means = rows.groupby(
            pd.qcut(rows["past"], 5, labels=[f"fifth {n}" for n in range(1, 6)])
        ).mean()
        for method in ("churn_bandit", "BG/NBD", "past"):
            error = rows[method] - rows["actual"]
            errors = {
                "mean absolute error": error.abs().mean(),
                "root mean squared error": np.sqrt((error**2).mean()),
            }
            table[recipe, method] = {**(means[method] / means["actual"]), **errors}
    print_markdown(
        "Predicted over actual spend", pd.DataFrame(table).T.rename_axis(["data", "method"])
    )


if __name__ == "__main__":
    main()
