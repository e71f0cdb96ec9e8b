import pytest
from dbt.adapters.churn_spark.session import ChurnSparkCredentials, close_remote_session

from tests.spark.harness import SparkProject, running_server


@pytest.fixture(scope="session")
def address():
    with running_server() as (address, _):
        yield address
        # At exit, a session that is still open would wait for its server for ten minutes.
        close_remote_session(ChurnSparkCredentials(schema="main", remote=address))


@pytest.fixture
def spark(tmp_path, address):
    (folder := tmp_path / "spark").mkdir()
    project = SparkProject(folder, address)
    yield project
    project.session.stop()
