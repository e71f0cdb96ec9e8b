"""A small shop whose rounds are pilots, so that no test of the log waits for the sampler."""

import pandas as pd
import pytest

from tests.samples import CATALOGUE, marketplace

ROUND = "+churn_issued_assignments churn_assignments"
DECIDE = "tag:churn_decide"
LOG, SEND_LIST = "churn_assignment_log", "churn_issued_assignments"
MARCH = {"reference_date": "2025-03-01", "budget": 100, "margin_rate": 0.3}
APRIL = MARCH | {"reference_date": "2025-04-01"}
on_duckdb = pytest.mark.parametrize("previewed", ["duckdb"], indirect=True)
on_postgres = pytest.mark.parametrize("previewed", ["postgres"], indirect=True)


def small_shop(warehouse, customers=400):
    shop = marketplace(customers)
    return warehouse.load(events=shop.events, products=shop.products, treatments=CATALOGUE)


def everyone(customers=400):
    return pd.DataFrame({"customer_id": marketplace(customers).events["customer_id"].unique()})


def treated(rows):
    return rows[rows["priority"].notna()]


def contacts_for(rows, moment):
    return treated(rows)[["customer_id", "treatment"]].assign(contacted_at=pd.Timestamp(moment))
