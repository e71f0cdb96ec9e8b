import os

import pytest
from hypothesis import settings

from tests.harness import Project
from tests.postgres import PostgresProject, binaries, running_server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def require(found, what):
    """A missing program skips its tests, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


@pytest.fixture(scope="session")
def server():
    require(binaries(), "PostgreSQL")
    with running_server() as connect:
        yield connect


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def postgres(tmp_path, server):
    return PostgresProject(tmp_path, server)


@pytest.fixture(params=["project", "postgres"], ids=["duckdb", "postgres"])
def warehouse(request):
    return request.getfixturevalue(request.param)
