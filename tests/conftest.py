import gc
import os
import shutil
from pathlib import Path

import hypothesis
import pytest

ROOT = Path(__file__).resolve().parent.parent

# With so many modules loaded, a fifth of the time went to looking through them for garbage.
gc.set_threshold(5_000, 10, 200)

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest test starts first, or the other workers would wait for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_on_postgres.py")


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data, which lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("The public test data is not in ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed.")
    return path
