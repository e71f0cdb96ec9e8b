"""The demo's tables, all from one run of the simulator."""

import threading

import pyarrow as pa

from churn_bandit.simulation.marketplace import simulate_marketplace

_simulating = threading.Lock()


def demo_table(name: str) -> pa.Table:
    with _simulating:
        frame = getattr(simulate_marketplace(), name)
    return pa.Table.from_pandas(frame, preserve_index=False)
