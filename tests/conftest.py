import os

import pytest
from hypothesis import settings

from churn_bandit.train.uplift.convergence import Convergence
from churn_bandit.train.uplift.layer import Regression
from tests.harness import Project
from tests.postgres import PostgresProject, binaries, running_server
from tests.rounds import MARCH, ROUND, small_shop

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def require(found, what):
    """A missing program skips its tests, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def at_mode(regression):
    return regression._split(regression.marginal.mode.mean, regression.marginal.mode.covariance)


@pytest.fixture(autouse=True)
def posterior_at_its_mode(request, monkeypatch):
    """Saves seconds a fit. Shared fixtures, and tests marked `samples`, run the real sampler."""
    if not request.node.get_closest_marker("samples"):
        closed_form = Convergence(r_hat=1.0, effective_draws=0.0, divergences=0, draws=0)
        monkeypatch.setattr(Regression, "sample", lambda self, _: (at_mode(self), closed_form))
        monkeypatch.setattr(Regression, "sample_briefly", lambda self, _: at_mode(self))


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


@pytest.fixture(scope="session")
def previewed_on_duckdb(tmp_path_factory):
    return small_shop(Project(tmp_path_factory.mktemp("shop"))).run(ROUND, **MARCH)


@pytest.fixture(scope="session")
def previewed_on_postgres(tmp_path_factory, server):
    shop = small_shop(PostgresProject(tmp_path_factory.mktemp("shop"), server)).run(ROUND, **MARCH)
    shop.keep_as_template()
    return shop


@pytest.fixture(params=["duckdb", "postgres"])
def previewed(request, tmp_path):
    """The small shop, with a preview of March."""
    return request.getfixturevalue(f"previewed_on_{request.param}").copy(tmp_path)
