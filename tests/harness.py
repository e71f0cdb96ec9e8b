"""Drives real dbt runs, in this process so that imports and parsing are paid for once."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from dbt.adapters.duckdb import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt_common.behavior_flags import BehaviorFlagRendered

from churn_bandit.report.tables import fetch_tables

ROOT = Path(__file__).parent.parent
_manifests = {}
# To word a warning, each dbt run reads the source of its whole stack: seconds, in a worker process.
BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")


class RunFailed(Exception):
    pass


class Project:
    """The repository's dbt project, pointed at a warehouse of its own."""

    target, schema = "duckdb", "main"

    def __init__(self, folder, project_dir=ROOT):
        self.folder = Path(folder)
        self.project_dir, self.profiles_dir = project_dir, ROOT
        self.inputs = {}
        self.messages = []

    @property
    def environment(self):
        return {"CHURN_DUCKDB_PATH": str(self.folder / "warehouse.duckdb")}

    def connect(self):
        return closing(duckdb.connect(self.environment["CHURN_DUCKDB_PATH"]))

    def copy(self, folder):
        """Another project, with all that this one has built."""
        other = Project(folder)
        other.inputs = dict(self.inputs)
        shutil.copy(self.folder / "warehouse.duckdb", folder)
        return other

    def load(self, **tables):
        for name, frame in tables.items():
            self.write(name, frame)
            self.inputs[name] = f"raw.{name}"
        return self

    def write(self, name, frame):
        with self.connect() as connection:
            connection.register("frame", frame)
            connection.execute("create schema if not exists raw")
            connection.execute(f"create or replace table raw.{name} as select * from frame")

    def execute(self, sql):
        with self.connect() as connection:
            connection.execute(sql)

    def query(self, sql):
        with self.connect() as connection:
            return connection.execute(sql).df()

    def table(self, name):
        frame = self.query(f"select * from {name}")
        keys = [key for key in ("customer_id", "reference_date", "treatment") if key in frame]
        return frame.sort_values(keys, ignore_index=True)

    def working(self, name):
        return self.table(f"{self.schema}_churn_work.{name}")

    def arguments(self, **settings):
        variables = {f"churn_{name}": value for name, value in settings.items()}
        if self.inputs:
            variables = {"churn_inputs": self.inputs} | variables
        return [
            *("--project-dir", str(self.project_dir), "--profiles-dir", str(self.profiles_dir)),
            *("--target", self.target, "--target-path", str(self.folder / "target")),
            *("--log-path", str(self.folder / "logs"), "--vars", json.dumps(variables)),
            *("--log-level-file", "none"),
        ]

    def dbt(self, *command, **settings):
        os.environ.update(self.environment)
        arguments = self.arguments(**settings)
        self.messages = []
        # Only which inputs there are shapes the graph, so one parse serves every other setting.
        key = (self.project_dir, self.target, frozenset(self.inputs))
        if "--state" in command or "retry" in command:  # These change or make their own manifest.
            return self._invoke([*command, *arguments], None)
        if key not in _manifests:
            _manifests[key] = self._invoke(["parse", *arguments], None).result
        return self._invoke([*command, *arguments], _manifests[key])

    def run(self, select="*", **settings):
        self.dbt("run", "--select", select, "--no-write-json", "--threads=1", **settings)
        return self

    def operation(self, name, arguments, **settings):
        self.dbt("run-operation", name, "--args", json.dumps(arguments), **settings)
        return self

    def refusal(self, select, **settings):
        """The message with which a run stops."""
        with pytest.raises(RunFailed) as failure:
            self.run(select, **settings)
        assert "Traceback" not in str(failure.value)
        return str(failure.value)

    def start(self, select, target_path="target", preexec_fn=None, options=(), **settings):
        """A run in a process of its own."""
        return subprocess.Popen(
            [
                *(Path(sys.executable).with_name("dbt"), "run", "--select", select, *options),
                *(*self.arguments(**settings), "--target-path", self.folder / target_path),
            ],
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=preexec_fn,
        )

    def keep_state(self):
        """A folder with the manifest of the project as it is now, for --state."""
        os.environ.update(self.environment)
        state = str(self.folder / "state")
        self._invoke(["parse", *self.arguments(), "--target-path", state], None)
        return state

    def report_tables(self, **settings):
        os.environ.update(self.environment)
        return fetch_tables(self.arguments(**settings))

    def documented_queries(self):
        page = (ROOT / "docs/queries.md").read_text()
        return [self.query(sql) for sql in re.findall(r"```sql\n(.*?)```", page, re.DOTALL)]

    def _invoke(self, arguments, manifest):
        def listen(event):
            if event.info.level != "debug":
                self.messages.append(event.info.msg)

        outcome = dbtRunner(manifest=manifest, callbacks=[listen]).invoke(arguments)
        DuckDBConnectionManager.close_all_connections()  # Frees the file for other processes.
        if not outcome.success:
            results = getattr(outcome.result, "results", [])
            failures = [r.message or self.log for r in results if r.status in ("error", "fail")]
            raise RunFailed("\n".join(failures) or str(outcome.exception))
        return outcome

    @property
    def log(self):
        return "\n".join(self.messages)


def assert_same(left, right, **tolerances):
    pd.testing.assert_frame_equal(left, right, check_dtype=False, **tolerances)
