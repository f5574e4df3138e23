import pytest

from tests.operations.cluster import Cluster
from tests.operations.processes import Shopclerk
from tests.operations.services import Postgres


@pytest.fixture
def shopclerk(tmp_path):
    return Shopclerk(tmp_path)


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="package")
def started_cluster(postgres, tmp_path_factory):
    with Cluster() as cluster:
        cluster.start(tmp_path_factory.mktemp("cluster"), postgres)
        yield cluster


@pytest.fixture
def cluster(started_cluster):
    yield started_cluster
    started_cluster.mend()
