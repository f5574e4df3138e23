import pytest

from tests.agentcore.notebook import Notebook
from tests.agentcore.recording_api import RecordingApi
from tests.scripted_model import ScriptedModel


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def api():
    with RecordingApi() as api:
        yield api


@pytest.fixture
def notebook():
    return Notebook()
