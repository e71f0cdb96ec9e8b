"""The demo's tables: two years of history, then up to a year that answers the rounds issued."""

import threading
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from churn_bandit.simulation.marketplace import Marketplace, Simulated
from churn_bandit.warehouse.tables import Relation, collect

_CUSTOMERS, _HISTORY_MONTHS, _LATER_MONTHS = 45_000, 24, 12
_COLUMNS = ["reference_date", "customer_id", "treatment"]
_simulating = threading.Lock()


def demo_table(name: str, clock: Relation, sends: Relation) -> pa.Table:
    issued = collect(sends, *_COLUMNS)[_COLUMNS].itertuples(index=False, name=None)
    with _simulating:
        frame = getattr(_played(collect(clock)["today"].max(), tuple(issued)), name)
    return pa.Table.from_pandas(frame, preserve_index=False)


@lru_cache(maxsize=1)  # The four tables come from one run.
def _played(today: pd.Timestamp, issued: tuple[tuple[object, ...], ...]) -> Simulated:
    """A round is sent on the first of a month, and changes nothing before that."""
    shop = Marketplace(_CUSTOMERS, seed=0, arrival_months=_HISTORY_MONTHS + _LATER_MONTHS)
    shop.play_history(_HISTORY_MONTHS)
    waiting = pd.DataFrame(issued, columns=_COLUMNS)
    waiting = waiting[waiting["reference_date"] >= shop.today]
    for _ in range(_LATER_MONTHS):
        if not shop.today < today:
            break
        is_due = waiting["reference_date"] <= shop.today
        if is_due.any():
            shop.contact(waiting["customer_id"][is_due], waiting["treatment"][is_due])
        waiting = waiting[~is_due]
        shop.play_month()
    return shop.tables()
