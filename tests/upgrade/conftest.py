from tests.operations.conftest import postgres  # noqa: F401
