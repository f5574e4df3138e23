"""A command line for any subject."""

import argparse
import asyncio
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from agentcore.errors import AgentError, NoModel
from agentcore.evaluation import console
from agentcore.evaluation.cases import Case
from agentcore.evaluation.files import read_cases
from agentcore.evaluation.report import Report
from agentcore.evaluation.setups import SPEC, Absent, Setup, parse_model
from agentcore.evaluation.subjects import Subject
from agentcore.evaluation.trials import (
    Trial,
    evaluate,
    evaluate_selection,
    judge_answers,
    needing_tools,
)
from agentcore.models.model import Model
from agentcore.names import clip, unique
from agentcore.terminal import printable

UNDER_THRESHOLD, BAD_INPUT, INTERRUPTED = 1, 2, 130
OWN = "default"

Opener = Callable[[float | None], AbstractContextManager[Subject]]
"""Sets the subject up, given the seconds that a turn may take if the user has chosen them."""


def main(
    arguments: Sequence[str], open_subject: Opener, *, prog: str, cases: Sequence[Path] = ()
) -> int:
    """Run as the `arguments` say, and return the exit status. `cases` are the default files."""
    options = _parser(prog, cases).parse_intermixed_args(arguments)
    trials: list[Trial] = []
    try:
        listed = _chosen(options)
        setups = [] if options.selection_only else _setups(options)
        judge = _judge(options, setups, listed)
        console.check_report_path(options.report)
        with open_subject(options.timeout) as subject:
            asyncio.run(_run(listed, subject, setups, options.repeat, judge, trials))
    except AgentError as error:
        hint = " Or use --selection-only or --guided, which need none." * isinstance(error, NoModel)
        print(printable(f"{error}{hint}"), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        if trials:
            console.say("Interrupted. These are the trials that had finished.")
            _finish(options, trials, judge)
        return INTERRUPTED
    report = _finish(options, trials, judge)
    is_under = any(100 * each.passed < options.threshold * each.trials for each in report.figures)
    return UNDER_THRESHOLD if is_under else 0


def _percentage(text: str) -> float:
    value = float(text.removesuffix("%")) if re.fullmatch(r"\d+(\.\d+)?%?", text) else -1
    # Read as a percentage, 0.9 would let nearly any run pass.
    if not 0 <= value <= 100 or (0 < value <= 1 and not text.endswith("%")):
        raise argparse.ArgumentTypeError("give a percentage from 0 to 100, such as 90")
    return value


def _parser(prog: str, cases: Sequence[Path]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog,
        description="Check which tools a model calls for each case.",
        epilog=f"A MODEL is {SPEC}. Prices are for a million tokens.",
    )
    add = parser.add_argument
    add("files", metavar="CASES", type=Path, nargs="*" if cases else "+", default=cases,
        help="CSV or YAML files" + " (default: the shipped cases)" * bool(cases))  # fmt: skip
    add("--model", action="append", help="one to compare (default: the environment's)")
    add("--instructions", action="append", metavar="FILE",
        help=f"a set to compare, or `{OWN}` for those in use")  # fmt: skip
    add("-k", "--repeat", type=console.positive, default=1, metavar="K", help="trials of each case")
    add("--threshold", type=_percentage, default=100, metavar="PERCENT",
        help="exit 1 if any model passes less (default: 100)")  # fmt: skip
    add("--selection-only", action="store_true", help="score the offered tools, with no model")
    add("--guided", action="store_true", help="score guided mode, alone or beside each --model")
    add("--judge", metavar="MODEL", help="scores `response` (default: the first model)")
    add("--no-judge", action="store_true", help="leave `response` unscored")
    add("--topic", action="append", help="only the cases of this topic")
    add("--sample", type=console.positive, metavar="N", help="only N cases, evenly spaced")
    add("--timeout", type=console.positive, metavar="SECONDS", help="for a turn, with a slow model")
    add("--report", type=Path, default=Path("evaluation-report.html"), metavar="FILE",
        help="the JSON goes beside it (default: %(default)s)")  # fmt: skip
    return parser


def _chosen(options: argparse.Namespace) -> list[Case]:
    cases = [case for path in options.files for case in read_cases(path)]
    if options.topic:
        topics = Counter(case.topic for case in cases if case.topic)
        if unknown := [topic for topic in options.topic if topic not in topics]:
            raise AgentError(
                f'No case has the topic "{unknown[0]}". There are: {", ".join(topics)}.'
            )
        cases = [case for case in cases if case.topic in options.topic]
    if options.selection_only and not (cases := needing_tools(cases)):
        raise AgentError("No case needs a tool, so there is no selection to score.")
    count = min(options.sample or len(cases), len(cases))
    return [cases[index * len(cases) // count] for index in range(count)]


def _setups(options: argparse.Namespace) -> list[Setup]:
    sets = [(name, _instructions(name)) for name in options.instructions or [OWN]]
    setups: dict[str, Setup] = {}
    for spec in options.model or ([] if options.guided else [""]):
        model, price = parse_model(spec, timeout=options.timeout)
        for name, instructions in sets:
            label = f"{model.name} + {Path(name).stem}" if options.instructions else model.name
            label = unique(label, setups)
            setups[label] = Setup(model, instructions, price, label)
    return [*setups.values(), *[Setup(Absent())] * options.guided]


def _instructions(name: str) -> str | None:
    try:
        return None if name == OWN else Path(name).read_text("utf-8-sig")
    except OSError as error:
        raise AgentError(f"{name}: {error.strerror}.") from None
    except UnicodeError:
        raise AgentError(f"{name} is not UTF-8 text.") from None


def _judge(options: argparse.Namespace, setups: list[Setup], cases: list[Case]) -> Model | None:
    has_words = any(not isinstance(setup.model, Absent) for setup in setups)
    if options.no_judge or not has_words or not any(t.response for c in cases for t in c.turns):
        return None
    if options.judge:
        return parse_model(options.judge, timeout=options.timeout)[0]
    return setups[0].model


async def _run(
    cases: list[Case],
    subject: Subject,
    setups: list[Setup],
    repeat: int,
    judge: Model | None,
    trials: list[Trial],
) -> None:
    """`trials` is filled as they end, so that an interrupted run still has them."""
    count = len(cases) * (len(setups) * repeat or 1)
    running = (
        evaluate(cases, subject, setups, repeat=repeat)
        if setups
        else evaluate_selection(cases, subject)
    )
    async for trial in running:
        trials.append(trial)
        console.show_trial(trial, len(trials), count, name_setup=len(setups) > 1)
    if judge:
        # After all the trials, so that a judge that fails or is rate-limited costs them nothing.
        await judge_answers(trials, judge, _show_judgements)


def _show_judgements(trial: Trial) -> None:
    for each in trial.judgements:
        verdict = {True: "yes", False: "no", None: "no verdict"}[each.agrees]
        console.say(f"[judge] {verdict}: {clip(trial.case.title, 80)}")


def _finish(options: argparse.Namespace, trials: list[Trial], judge: Model | None) -> Report:
    title = ", ".join(path.name for path in options.files)
    report = Report(trials, title, judge.name if judge else "")
    console.publish(report, options.report)
    return report
