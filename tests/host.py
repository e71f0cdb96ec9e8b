"""Someone else's project, outside the checkout, that installs ours."""

import json
import os

import yaml
from dbt.cli.main import dbtRunner

from tests.harness import ROOT


def install_in_host(warehouse, files=(), profile=(), **project):
    """Moves `warehouse` into a host project, whose target `dev` builds in the schema dev."""
    folder = warehouse.project_dir = warehouse.profiles_dir = warehouse.folder / "shop"
    outputs = yaml.safe_load((ROOT / "profiles.yml").read_text())["churn_bandit"]["outputs"]
    production = outputs[warehouse.target] | dict(profile)
    targets = {warehouse.target: production, "dev": production | {"schema": "dev"}}
    flags = {"require_ref_searches_node_package_before_root": True}
    written = {
        "profiles.yml": yaml.dump({"shop": {"outputs": targets}}, width=200),
        "dbt_project.yml": json.dumps(
            {"name": "shop", "profile": "shop", "flags": flags} | project
        ),
        "packages.yml": json.dumps({"packages": [{"local": str(ROOT)}]}),
    }
    for name, text in (written | dict(files)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    here = os.getcwd()
    assert dbtRunner().invoke(["deps", "--project-dir", str(folder)]).success
    os.chdir(here)  # dbt deps moves into the project.
    return warehouse
