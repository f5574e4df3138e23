"""Play tau2's retail tasks through the chat, and compare each end state with the right one."""

import argparse
import asyncio
from importlib import import_module
from pathlib import Path

from agentcore import AgentError
from agentcore.evaluation import Report, Setup, Trial, console
from agentcore.evaluation.setups import SPEC, parse_model
from benchmarks.tau2 import store, tasks
from shop.project.evaluation.throwaway import read_dotenv, throwaway_shop

PUBLISHED = Path(__file__).resolve().parents[3] / "shared/data/tau2-retail/tasks.json"


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    path = options.db or options.tasks.with_name("db.json")
    try:
        start = store.read(path)
        path = options.tasks
        listed = tasks.read(path, start)
    except OSError as error:
        parser.error(f"{path}: {error.strerror}")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        parser.error(f"{path} is not as tau2's retail domain writes it: {error!r}")
    if not listed:
        parser.error(f"{path} has no tasks")
    if ids := " ".join(options.task_ids).replace(",", " ").split():
        by_id = {task.id: task for task in listed}
        if missing := [each for each in ids if each not in by_id]:
            parser.error(f"{path} has no task {', '.join(missing)}")
        listed = [by_id[each] for each in dict.fromkeys(ids)]
    try:
        return _replay(start, listed) if options.replay else _play(start, listed, options)
    except AgentError as error:
        parser.error(str(error))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.tau2", description=__doc__, epilog=f"A MODEL is {SPEC}."
    )
    add = parser.add_argument
    add("--replay", action="store_true", help="send the listed actions, with no model")
    add("--tasks", type=Path, default=PUBLISHED, help="tau2's tasks.json (default: in ../shared)")
    add("--db", type=Path, help="default: db.json, beside the tasks")
    add("--task-ids", nargs="+", default=[], metavar="ID", help="only these tasks")
    add = parser.add_argument_group("with a model").add_argument
    add("--model", default="", help="the clerk's (default: the environment's)")
    add("--customer", metavar="MODEL", help="plays the customer (default: the clerk's)")
    add("-k", "--repeat", type=console.positive, default=1, metavar="K", help="trials of each task")
    add("--timeout", type=console.positive, metavar="SECONDS", help="for a turn, with a slow model")
    add("--report", type=Path, default=Path("tau2-report.html"), metavar="FILE")
    return parser


def _replay(start: store.Store, listed: list[tasks.Task]) -> int:
    passed = 0
    with throwaway_shop(AGENT_EMBEDDINGS="off"):
        # The shop's modules can be imported only now that Django is set up.
        for task, faults in import_module("benchmarks.tau2.replay").replay(start, listed):
            passed += not faults
            print(f"Task {task.id}: {'FAILED' if faults else 'passed'}", flush=True)
            for fault in faults[: console.SHOWN_FAULTS]:
                print(f"  {fault}")
    print(f"{passed} of {len(listed)} passed")
    return int(passed < len(listed))


def _play(start: store.Store, listed: list[tasks.Task], options: argparse.Namespace) -> int:
    read_dotenv()
    model, price = parse_model(options.model, timeout=options.timeout)
    customer = parse_model(options.customer or options.model, timeout=options.timeout)[0]
    console.check_report_path(options.report)
    trials: list[Trial] = []
    count = len(listed) * options.repeat

    async def run() -> None:
        play = import_module("benchmarks.tau2.live").play
        async for trial in play(start, listed, Setup(model, price=price), customer, options.repeat):
            trials.append(trial)
            console.show_trial(trial, len(trials), count)

    try:
        with throwaway_shop(options.timeout):
            asyncio.run(run())
    except KeyboardInterrupt:
        console.say("Interrupted.")
    if trials:
        title = f"tau2 retail, with {customer.name} as the customer"
        console.publish(Report(trials, title), options.report)
    return int(sum(trial.passed for trial in trials) < count)


if __name__ == "__main__":
    raise SystemExit(main())
