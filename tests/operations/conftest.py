import subprocess
import sys

import pytest

from tests.conftest import ROOT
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


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder into which pip has put a wheel that was built here."""
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "--wheel-dir", folder, ROOT], check=True)
    [wheel] = folder.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", folder / "site", wheel], check=True)
    return folder / "site"
