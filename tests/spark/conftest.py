import pytest

from tests.spark.harness import SparkProject, running_server


@pytest.fixture(scope="session")
def address():
    with running_server() as (address, _):
        yield address


@pytest.fixture
def spark(tmp_path, address):
    (folder := tmp_path / "spark").mkdir()
    return SparkProject(folder, address)
