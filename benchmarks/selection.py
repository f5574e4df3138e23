"""How often every tool that a request needs is among the best 12, with no model request.

    python -m benchmarks.selection [--keywords] [--misses] [--held-out] [--documents FOLDER] [DATA]

`tmdb` and `bfcl` carry their authors' labels. The requests for the other documents, in
selection_requests.csv, are model-labelled: `;` parts the steps, and `|` the operations that would
each do. docs/reference/selection.md says where the documents are from.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agentcore import Tool, Toolbox, from_function, from_openapi, load_embedding_model
from agentcore.names import title, tool_name, unique
from agentcore.selection.keywords import Keywords

TOP = 12
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
NOWHERE = "http://127.0.0.1:9"
HELD_OUT = {"box", "gitea", "netlify"}
"""Nothing is tuned on these. Score them when a change is finished."""

Search = Callable[[str, int], list[Tool]]


@dataclass(frozen=True)
class Set:
    name: str
    tools: dict[str, Tool]
    """By the label that the requests use."""
    requests: list[tuple[str, list[str]]]

    def misses(self, search: Search) -> Iterator[tuple[str, list[str]]]:
        """Each request that lacks a tool, and what it lacks. An unknown label is a miss."""
        for text, labels in self.requests:
            found = search(text, TOP)
            lacking = [
                label
                for label in labels
                if not any(self.tools.get(each) in found for each in label.split("|"))
            ]
            if lacking:
                yield text, lacking


def plain(tools: list[Tool]) -> Search:
    """The baseline: 0.7 of meaning and 0.3 of BM25, over names and descriptions, with no links."""
    texts = [f"{title(tool.name).lower()}. {tool.description[:240]}" for tool in tools]
    keywords, embedder = Keywords(texts), load_embedding_model()
    vectors = embedder.embed_kept(texts) if embedder else None

    def search(text: str, k: int) -> list[Tool]:
        parts = [(0.3, keywords.score(text))]
        if embedder and vectors is not None:
            parts.append((0.7, vectors @ embedder.embed([text])[0]))
        scores = np.sum([share * each / (np.ptp(each) or 1) for share, each in parts], axis=0)
        return [tools[row] for row in np.argsort(-scores)[:k]]

    return search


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


def model_labelled(folders: list[Path], *, held_out: bool) -> Iterator[Set]:
    with Path(__file__).with_name("selection_requests.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for document in dict.fromkeys(row["document"] for row in rows):
        if Path(document).stem in HELD_OUT and not held_out:
            continue
        paths = [folder / document for folder in folders if (folder / document).exists()]
        if not paths:
            print(f"{document} is left out. Name its folder with --documents.")
            continue
        tools = _operations(paths[0])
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
    parser.add_argument("--held-out", action="store_true", help="also score the held-out sets")
    parser.add_argument("--documents", type=Path, action="append", default=[], metavar="FOLDER")
    options = parser.parse_args()
    sets = [
        *map(published, sorted(options.data.glob("selection/*.json"))),
        *model_labelled([options.data / "openapi", *options.documents], held_out=options.held_out),
    ]
    print("set            tools  requests  all found   plain  index s  search ms")
    for each in sets:
        toolbox = Toolbox(each.tools.values(), embeddings=not options.keywords)
        began = time.process_time()
        toolbox.warm()
        indexed = time.process_time()
        misses, count = list(each.misses(toolbox.search)), len(each.requests)
        search_ms = (time.process_time() - indexed) * 1000 / count
        plain_misses = list(each.misses(plain(toolbox.listed)))
        print(
            f"{each.name:14}{len(toolbox):6}{count:10}{1 - len(misses) / count:11.1%}"
            f"{1 - len(plain_misses) / count:8.1%}{indexed - began:9.2f}{search_ms:11.1f}"
        )
        for text, lacking in misses if options.misses else ():
            print(f"    {text[:100]!r} lacks {', '.join(lacking)}")


if __name__ == "__main__":
    main()
