"""How well the product search ranks, beside plain BM25, the embedding model alone, and their sum.

python -m benchmarks.relevance [--part tuning|unseen] [--words] [--misses] [DATA]

Weights are chosen on the part `tuning`. The part `unseen` is only for reporting.
"""

import argparse
from importlib import import_module
from pathlib import Path

from shop.project.evaluation.throwaway import throwaway_shop

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.relevance", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--part", choices=["tuning", "unseen"], default="unseen")
    parser.add_argument("--words", action="store_true", help="search without the model")
    parser.add_argument("--misses", action="store_true", help="list what ours got wrong")
    given = parser.parse_args()
    if not given.data.is_dir():
        parser.error(f"The public data is not in {given.data}.")
    with throwaway_shop(SHOP_SEARCH_MODEL="off" if given.words else ""):
        scoring = import_module("benchmarks.relevance.scoring")
        print(*scoring.report(given.data.resolve(), given.part, misses=given.misses), sep="\n")


if __name__ == "__main__":
    main()
