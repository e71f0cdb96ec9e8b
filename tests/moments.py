"""Ways to write one moment, which every warehouse must read alike."""

import pandas as pd

SPELLINGS = [
    *("2025-03-02", "2025/3/2 0:00", "2025-03-01 24:00:00", "2025-03-01T24:00:00Z"),
    *("2025-03-01 24:00:00+00:00", "2025-03-02 00:00UTC", "2025-03-02 00:00:00 Z"),
    *("2025-03-02 02:00 +02:00", "2025-03-01T18:30:00.0-0530"),
]


def assert_reads_moments(warehouse):
    warehouse.load(events=pd.DataFrame({"customer_id": "a", "event_at": SPELLINGS, "amount": 1}))
    read = warehouse.run("+churn_stg_events").working("churn_stg_events")["event_at"]
    assert read.tolist() == [pd.Timestamp("2025-03-02")] * len(SPELLINGS)
