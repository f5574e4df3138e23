"""Replay tau2's retail tasks through the chat, and compare each end state with the right one."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.tau2 import store, tasks
from benchmarks.tau2.isolation import throwaway_shop

SHOWN = 10


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tau2", description=__doc__)
    parser.add_argument(
        "--replay",
        action="store_true",
        required=True,
        help="send the listed actions, with no model",
    )
    parser.add_argument("--tasks", type=Path, required=True, help="tau2's tasks.json")
    parser.add_argument("--db", type=Path, help="default: db.json, beside the tasks")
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

    passed = 0
    with throwaway_shop(AGENT_EMBEDDINGS="off"):
        # The shop's modules can be imported only now that Django is set up.
        for task, faults in import_module("benchmarks.tau2.replay").replay(start, listed):
            passed += not faults
            print(f"Task {task.id}: {'FAILED' if faults else 'passed'}", flush=True)
            for fault in faults[:SHOWN]:
                print(f"  {fault}")
    print(f"{passed} of {len(listed)} passed")
    return int(passed < len(listed))


if __name__ == "__main__":
    raise SystemExit(main())
