"""Runs the tutorial's commands as they are written, in a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys

import duckdb
import pandas as pd

from tests.harness import ROOT


def test_the_tutorial_ends_with_an_issued_round(tmp_path):
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("analyses", "macros", "models", "seeds", "tests/data"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    environment = {name: value for name, value in os.environ.items() if "CHURN" not in name}
    run = subprocess.run(
        ["bash", "-ec", "".join(blocks)],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr

    assert "Taking the previewed list" in run.stdout
    assert "Issued." in (tmp_path / "churn_report.html").read_text()
    with duckdb.connect(tmp_path / "shop.duckdb") as warehouse:
        logged = warehouse.sql("from churn_assignment_log where priority is not null").df()
    sent = pd.read_csv(tmp_path / "data/send_list.csv")
    assert set(sent["customer_id"]) == set(logged["customer_id"])
    assert "best value" in set(logged["reason"])
    assert 0 < logged["expected_cost"].sum() <= 2000
