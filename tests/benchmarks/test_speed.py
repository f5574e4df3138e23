"""The benchmark still runs. Its figures are not judged here."""

import subprocess
import sys

import pytest

from benchmarks.speed.table import Row
from tests.conftest import ROOT


@pytest.mark.slow
def test_a_quick_run_prints_its_rows_and_names_the_sections_that_lack_a_peer(tmp_path):
    command = ["-m", "benchmarks.speed", "--quick", "--peers", tmp_path, "crowd", "busy", "oscar"]
    run = subprocess.run([sys.executable, *command], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    errors = [line.split()[-4:] for line in run.stdout.splitlines() if "Errors" in line]
    assert errors == [["0", "≤", "0", "met"]] * 2
    assert "of 6 targets met" in run.stdout
    assert run.stdout.endswith("Not run: oscar\n")


@pytest.mark.parametrize(
    ("row", "ending"),
    [
        (Row("At the limit", "ms", 5, 10, ratio=0.5), "met"),
        (Row("Just over", "ms", 5.01, 10, ratio=0.5), "MISSED"),
        (Row("A count", "", 31, 98, most=30), "MISSED"),
        (Row("More is better", "", 50, 10, least=5), "met"),
        (Row("Not enough more", "", 49, 10, least=5), "MISSED"),
        (Row("No target", "ms", 50, 10), "5.000"),
    ],
)
def test_a_row_is_judged_by_its_own_target(row, ending):
    assert str(row).endswith(ending)
