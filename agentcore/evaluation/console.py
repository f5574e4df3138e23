"""What a command that runs trials prints and writes."""

import argparse
import sys
from pathlib import Path

from agentcore.errors import AgentError
from agentcore.evaluation.page import to_html
from agentcore.evaluation.report import Report
from agentcore.evaluation.trials import Trial
from agentcore.names import clip
from agentcore.terminal import printable

SHOWN_FAULTS = 10


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError("give a whole number from 1 up")
    return int(text)


def check_report_path(path: Path) -> None:
    """Call it first, and not after a run that has been paid for."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise AgentError(f"The report is HTML, so its name must end in .html, not {path}.")
    for each in (path, path.with_suffix(".json")):
        try:
            is_new = not each.exists()
            each.parent.mkdir(parents=True, exist_ok=True)
            each.open("a").close()
            if is_new:
                each.unlink()
        except OSError as error:
            raise AgentError(f"{each}: {error.strerror}. Choose another --report.") from None


def show_trial(trial: Trial, number: int, count: int, *, name_setup: bool = False) -> None:
    place, mark = f"[{number:{len(str(count))}}/{count}]", "ok  " if trial.passed else "FAIL"
    setup = f"{trial.setup.name}: " * name_setup
    source = f" ({trial.case.source})" * bool(trial.faults and trial.case.source)
    say(f"{place} {mark} {setup}{clip(trial.case.title, 80)}{source}")
    for fault in trial.faults[:SHOWN_FAULTS]:
        say(f"    {clip(fault, 400)}")


def publish(report: Report, path: Path) -> None:
    """Write the page, with the JSON beside it, and print the figures. The headline comes last."""
    data = path.with_suffix(".json")
    path.write_text(to_html(report), "utf-8", errors="replace")
    data.write_text(report.to_json(), "utf-8")
    table = report.table()
    for column, figures in enumerate(report.figures):
        say(f"\n{figures.setup}")
        for name, cells in table.items():
            say(f"  {name:28}{cells[column]}")
    say("\n".join(["", *report.notes, f"Wrote {path} and {data}", report.headline]))


def say(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), flush=True)
