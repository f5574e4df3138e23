import re
import subprocess
import sys

import pytest

from agentcore import load_embedding_model
from tests.conftest import ROOT


@pytest.mark.slow
def test_search_is_ahead_of_bm25_and_of_the_model_alone_on_the_unseen_part(shared):
    if not load_embedding_model():
        pytest.skip("The embedding model is not on this machine.")
    command = [sys.executable, "-m", "benchmarks.relevance", shared / "data"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    [total] = [line for line in run.stdout.splitlines() if line.startswith("all ")]
    ours, bm25, model, _summed = map(float, re.findall(r"0\.\d+", total))
    assert ours > max(bm25, model)
    unsold, honest = map(int, re.search(r"Of (\d+) things .*?, (\d+) give", run.stdout).groups())
    assert honest >= 0.9 * unsold
