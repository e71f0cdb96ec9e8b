"""Runs dbt, and prints a line for each stage in place of two for each model."""

import sys
import time
from collections import Counter
from typing import Any

from dbt.cli.main import dbtRunner

STAGES = {
    "inputs": "read and checked the tables",
    "timeline": "derived active customers, features and outcomes",
    "train": "corrected past targeting; fitted risk, value and uplift",
    "score": "scored today's customers",
    "decide": "spent the budget",
    "evidence": "graded the plan on rows that the fit had not seen",
}


def dbt(*command: str, manifest: Any = None, listeners: tuple[Any, ...] = ()) -> Any:
    """Warnings and errors are printed whole, and logs/dbt.log has the rest."""
    outcome = dbtRunner(manifest, list(listeners)).invoke([*command, "--log-level=warn"])
    if not outcome.success:
        sys.exit("dbt stopped. logs/dbt.log has the whole run.")
    return outcome.result


class Progress:
    """Listens to the events of a whole build."""

    def __init__(self, manifest: Any) -> None:
        self._stage_of = {
            key: node.fqn[1]
            for key, node in manifest.nodes.items()
            if node.resource_type == "model" and node.fqn[1] in STAGES
        }
        self._left = Counter(self._stage_of.values())
        self._started = time.monotonic()

    def __call__(self, event: Any) -> None:
        if event.info.name not in ("NodeStart", "NodeFinished"):
            return
        node = event.data.node_info
        if (stage := self._stage_of.get(node.unique_id)) is None:
            return
        self._overwrite("")
        if event.info.name == "NodeStart":
            done = len(self._stage_of) - self._left.total()
            self._overwrite(f"  {done} of {len(self._stage_of)} models; {node.node_name}")
        elif node.node_status == "success":
            self._left[stage] -= 1
            if not self._left[stage]:
                seconds = time.monotonic() - self._started
                print(f"{seconds:4.0f} s  {stage:<9} {STAGES[stage]}", flush=True)

    @staticmethod
    def _overwrite(line: str) -> None:
        if sys.stdout.isatty():
            print(f"\033[K{line}", end="\r", flush=True)


def build(manifest: Any, *options: str) -> None:
    results = dbt("build", *options, manifest=manifest, listeners=(Progress(manifest),)).results
    counts = Counter(result.status for result in results)
    print(f"{counts['pass']} tests passed, and {counts['warn']} warned.")


if __name__ == "__main__":
    print("dbt build: the demo takes about a minute. logs/dbt.log has every step.", flush=True)
    build(dbt("parse"))
