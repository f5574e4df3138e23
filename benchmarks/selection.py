"""How often every tool that a request needs is among the best 12, with no model request.

    python -m benchmarks.selection [--keywords] [--misses] [DATA]

`tmdb` and `bfcl` carry their authors' labels. The requests for the other documents, in
selection_requests.csv, are model-labelled.
"""

import argparse
import csv
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentcore import Tool, Toolbox, from_function, from_openapi
from agentcore.names import tool_name, unique

TOP = 12
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
NOWHERE = "http://127.0.0.1:9"


@dataclass(frozen=True)
class Set:
    name: str
    tools: dict[str, Tool]
    """By the label that the requests use."""
    requests: list[tuple[str, list[str]]]

    def misses(self, toolbox: Toolbox) -> Iterator[tuple[str, list[str]]]:
        """Each request that lacks a tool, and what it lacks. An unknown label is a miss."""
        for text, labels in self.requests:
            found = toolbox.search(text, TOP)
            if lacking := [label for label in labels if self.tools.get(label) not in found]:
                yield text, lacking


def published(path: Path) -> Set:
    data = json.loads(path.read_bytes())
    if isinstance(data["tools"], str):
        tools = _operations(path.parent / data["tools"])
    else:
        tools = {}
        for label, text in data["tools"].items():
            name = unique(tool_name(label), {tool.name for tool in tools.values()})
            tools[label] = from_function(lambda: None, name=name, description=text)
    requests = [(r["text"], [label.strip() for label in r["tools"]]) for r in data["requests"]]
    return Set(path.stem, tools, requests)


def model_labelled(data: Path) -> Iterator[Set]:
    with Path(__file__).with_name("selection_requests.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for document in dict.fromkeys(row["document"] for row in rows):
        tools = _operations(data / "openapi" / document)
        if document == "shopping.json":
            tools = {label: tool for label, tool in tools.items() if "/customers/" in label}
        requests = [
            (r["request"], r["operations"].split(";")) for r in rows if r["document"] == document
        ]
        yield Set(Path(document).stem, tools, requests)


def _operations(path: Path) -> dict[str, Tool]:
    return {str(tool.operation): tool for tool in from_openapi(path, base_url=NOWHERE)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--keywords", action="store_true", help="rank without embeddings")
    parser.add_argument("--misses", action="store_true", help="list the requests that miss")
    options = parser.parse_args()
    sets = [
        *map(published, sorted(options.data.glob("selection/*.json"))),
        *model_labelled(options.data),
    ]
    print(f"{'set':14}{'tools':>6}{'requests':>10}{'all found':>11}{'index s':>9}{'search ms':>11}")
    for each in sets:
        toolbox = Toolbox(each.tools.values(), embeddings=not options.keywords)
        began = time.process_time()
        toolbox.warm()
        indexed = time.process_time()
        misses, count = list(each.misses(toolbox)), len(each.requests)
        search_ms = (time.process_time() - indexed) * 1000 / count
        print(
            f"{each.name:14}{len(toolbox):6}{count:10}{1 - len(misses) / count:11.1%}"
            f"{indexed - began:9.2f}{search_ms:11.1f}"
        )
        for text, lacking in misses if options.misses else ():
            print(f"    {text[:100]!r} lacks {', '.join(lacking)}")


if __name__ == "__main__":
    main()
