import subprocess
import sys

from tests.conftest import ROOT


def test_the_chat_and_its_admin_work_without_the_shop():
    command = [sys.executable, "-m", "tests.chat.site.alone"]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    assert "Hamlet" in ran.stdout
