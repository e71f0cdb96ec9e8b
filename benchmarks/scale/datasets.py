"""Simulated inputs of a given size, as Parquet files. Files from an earlier run are used again."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.uplift import campaigns
from churn_bandit.simulation import simulate_marketplace

_CHUNK, _MILLION = 50_000, 1_000_000
_OBSERVATIONS = 100_000


@dataclass(frozen=True)
class Log:
    """A marketplace, with about 30 events per customer."""

    customers: int
    months: int = 24
    days_per_campaign: int = 1

    def __str__(self) -> str:
        return f"{self.customers}x{self.months}x{self.days_per_campaign}"

    @property
    def settings(self) -> dict[str, object]:
        return {"margin_rate": 0.3, "budget": self.customers // 5}

    def write(self, parent: Path) -> dict[str, str]:
        """Returns `churn_inputs`."""
        folder = parent / str(self)
        if not (folder / "products.parquet").exists():
            folder.mkdir(parents=True, exist_ok=True)
            self._simulate(folder)
        inputs = {name: f"{folder}/{name}*.parquet" for name in ("events", "contacts", "products")}
        return inputs | {"treatments": "seeds/churn_demo_treatments.csv"}

    def _simulate(self, folder: Path) -> None:
        for chunk, start in enumerate(range(0, self.customers, _CHUNK)):
            shop = simulate_marketplace(min(_CHUNK, self.customers - start), chunk, self.months)
            delay = np.random.default_rng(0).integers(
                self.days_per_campaign, size=len(shop.contacts)
            )
            sent = shop.contacts["contacted_at"] + pd.to_timedelta(delay, "D")
            tables = {"events": shop.events, "contacts": shop.contacts.assign(contacted_at=sent)}
            for name, rows in tables.items():
                rows = rows.assign(customer_id=rows["customer_id"] + f"-{chunk}")
                self._dated(rows).to_parquet(folder / f"{name}{chunk}.parquet")
        shop.products.to_parquet(folder / "products.parquet")

    def _dated(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Moves a long history back, so that it ends in the past."""
        [moment] = rows.filter(like="_at")
        return rows.assign(
            **{moment: rows[moment] - pd.DateOffset(months=max(self.months - 24, 0))}
        )


@dataclass(frozen=True)
class ShortLog(Log):
    """The million's log, thinned to ten events each and repeated under other ids."""

    def __str__(self) -> str:
        return f"{self.customers}-short"

    def _simulate(self, folder: Path) -> None:
        source = Log(_MILLION).write(folder.parent)
        [(rows, purchases)] = duckdb.sql(
            f"select count(*), count_if(event_type = 'buy_order') from '{source['events']}'"
        ).fetchall()
        share = max(10 * _MILLION - purchases, 0) / (rows - purchases)
        kept = {
            "events": f"event_type = 'buy_order' or hash(event_at) % 1000 < {1000 * share}",
            "contacts": "true",
        }
        for name, condition in kept.items():
            for copy in range(self.customers // _MILLION):
                duckdb.sql(
                    f"select * replace (customer_id || '-{copy}' as customer_id) "
                    f"from '{source[name]}' where {condition}"
                ).write_parquet(str(folder / f"{name}{copy}.parquet"))
        duckdb.sql(f"from '{source['products']}'").write_parquet(str(folder / "products.parquet"))


@dataclass(frozen=True)
class Prepared:
    """A finished trial of three treatments, and candidates with its twelve features."""

    customers: int

    @property
    def settings(self) -> dict[str, object]:
        features = list(campaigns.customers(np.random.default_rng(0), 1)[0])
        return {"feature_columns": features, "budget": self.customers // 5}

    def write(self, parent: Path) -> dict[str, str]:
        folder, rng = parent / f"{self.customers}-prepared", np.random.default_rng(0)
        if not (folder / "treatments.parquet").exists():
            folder.mkdir(parents=True, exist_ok=True)
            trial = campaigns.smooth(rng, _OBSERVATIONS)
            trial.past.to_parquet(folder / "observations.parquet")
            for start in range(0, self.customers, _CHUNK):
                campaigns.customers(rng, _CHUNK)[0][:_CHUNK].assign(
                    customer_id=[f"c{start + one}" for one in range(_CHUNK)],
                    lifetime_value=rng.lognormal(5, 0.6, _CHUNK),
                ).to_parquet(folder / f"candidates{start}.parquet")
            terms = {"cost": [0.5, 4, 8], "capacity": [np.nan, np.nan, self.customers // 200]}
            pd.DataFrame({"treatment": trial.treatments, **terms}).to_parquet(
                folder / "treatments.parquet"
            )
        names = ("observations", "candidates", "treatments")
        return {name: f"{folder}/{name}*.parquet" for name in names}


Dataset = Log | Prepared
