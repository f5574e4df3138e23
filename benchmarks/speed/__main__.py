"""Time Shopclerk beside its peers, and print the ratios against the targets."""

import argparse
import os
import platform
import time
from inspect import getdoc
from pathlib import Path

from benchmarks.selection import DATA
from benchmarks.speed.processes import ROOT, Unavailable
from benchmarks.speed.sections import (
    chat,
    features,
    feed,
    growth,
    interfaces,
    library,
    moving_in,
    oscar,
    parcels,
    phone,
    promotions,
    search,
    tax,
    traffic,
    webhooks,
)
from benchmarks.speed.table import HEADING, Plan, Row

SECTIONS = {
    "oscar": oscar.compare,
    "mix": traffic.beside_oscar,
    "busy": traffic.beside_the_chat,
    "processes": traffic.two_processes,
    "turn": library.streamed_turn,
    "conversion": library.conversion,
    "call": chat.in_process_call,
    "crowd": chat.crowd,
    "blocking": chat.blocking_tool,
    "conversation": chat.long_conversation,
    "start": interfaces.starting,
    "interfaces": interfaces.chat_and_mcp,
    "large": growth.large_things,
    "features": features.ten_times,
    "phone": phone.first_visits,
    "tax": tax.many_rates,
    "promotions": promotions.many_promotions,
    "parcels": parcels.many_orders,
    "moving-in": moving_in.customers_and_orders,
    "webhooks": webhooks.five_against_none,
    "feed": feed.large_catalogue,
    "search": search.on_sqlite,
    "search-postgres": search.on_postgres,
    "sqlite": growth.on_sqlite,
    "postgres": growth.on_postgres,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"Default: all of {', '.join(SECTIONS)}.")
    parser.add_argument("--peers", type=Path, default=ROOT / ".venv-peers", help="Their venv.")
    parser.add_argument("--data", type=Path, default=DATA, help="The folder that holds openapi/.")
    parser.add_argument("--quick", action="store_true", help="Only show that it runs.")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"There is no section {min(unknown)}. Choose from {', '.join(SECTIONS)}.")
    plan = Plan(options.peers.absolute() / "bin/python", options.data.absolute(), options.quick)

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    began = time.monotonic()
    rows: list[Row] = []
    skipped = []
    for name in options.sections or SECTIONS:
        print(f"\n{name}: {getdoc(SECTIONS[name])}\n{HEADING}", flush=True)
        try:
            for row in SECTIONS[name](plan):
                print(row, flush=True)
                rows.append(row)
        except Unavailable as reason:
            print(f"  Not run. {reason}")
            skipped.append(name)
    verdicts = [row.is_met for row in rows if row.is_met is not None]
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets met, in {time.monotonic() - began:.0f} s")
    if skipped:
        print(f"Not run: {', '.join(skipped)}")


if __name__ == "__main__":
    main()
