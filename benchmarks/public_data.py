"""Reads the public data sets that docs/recipes.md describes."""

from functools import cache
from pathlib import Path

import pandas as pd

HILLSTROM_FEATURES = ["recency", "history", "mens", "womens", "zip_code", "newbie", "channel"]
HILLSTROM_ARMS = {"No E-Mail": "control", "Mens E-Mail": "t01", "Womens E-Mail": "t02"}


@cache
def hillstrom(folder: Path) -> pd.DataFrame:
    trial = pd.read_csv(folder / "hillstrom.csv")
    return trial[HILLSTROM_FEATURES].assign(
        treatment=trial["segment"].map(HILLSTROM_ARMS), retained=trial["visit"]
    )


@cache
def acic(folder: Path, setting: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The covariates, and the organisers' treatment `z`, outcomes `y0`, `y1` and their means."""
    return pd.read_csv(folder / "acic/x.csv"), pd.read_csv(folder / f"acic/zymu_{setting}.csv")


@cache
def retail_customers(folder: Path) -> pd.DataFrame:
    lines = pd.read_csv(folder / "online_retail.csv.gz", parse_dates=["InvoiceDate"])
    lines["amount"] = lines["Quantity"] * lines["UnitPrice"]
    lines["age"] = (lines["InvoiceDate"].max() - lines["InvoiceDate"]).dt.days
    lines["is_return"] = lines["Quantity"] < 0
    lines["is_abroad"] = lines["Country"] != "United Kingdom"
    return lines.groupby("CustomerID").agg(
        recency=("age", "min"),
        tenure=("age", "max"),
        orders=("InvoiceNo", "nunique"),
        products=("StockCode", "nunique"),
        amount=("amount", "sum"),
        items=("Quantity", "sum"),
        unit_price=("UnitPrice", "median"),
        return_share=("is_return", "mean"),
        is_abroad=("is_abroad", "mean"),
    )
