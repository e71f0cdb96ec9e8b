"""Simulated marketplaces of a given size, as Parquet files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from churn_bandit.simulation import simulate_marketplace

_CHUNK = 50_000


@dataclass(frozen=True)
class Dataset:
    customers: int
    months: int = 24
    days_per_campaign: int = 1

    def __str__(self) -> str:
        return f"{self.customers}x{self.months}x{self.days_per_campaign}"

    def write(self, parent: Path) -> dict[str, str]:
        """Returns `churn_inputs`. Files from an earlier run are used again."""
        folder = parent / str(self)
        if not (folder / "products.parquet").exists():
            folder.mkdir(parents=True, exist_ok=True)
            for chunk, start in enumerate(range(0, self.customers, _CHUNK)):
                shop = simulate_marketplace(min(_CHUNK, self.customers - start), chunk, self.months)
                delay = np.random.default_rng(0).integers(
                    self.days_per_campaign, size=len(shop.contacts)
                )
                sent = shop.contacts["contacted_at"] + pd.to_timedelta(delay, "D")
                tables = {
                    "events": shop.events,
                    "contacts": shop.contacts.assign(contacted_at=sent),
                }
                for name, rows in tables.items():
                    rows = rows.assign(customer_id=rows["customer_id"] + f"-{chunk}")
                    self._dated(rows).to_parquet(folder / f"{name}{chunk}.parquet")
            shop.products.to_parquet(folder / "products.parquet")
        inputs = {name: f"{folder}/{name}*.parquet" for name in ("events", "contacts", "products")}
        return inputs | {"treatments": "seeds/churn_demo_treatments.csv"}

    def _dated(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Moves a long history back, so that it ends in the past."""
        [moment] = rows.filter(like="_at")
        return rows.assign(
            **{moment: rows[moment] - pd.DateOffset(months=max(self.months - 24, 0))}
        )
