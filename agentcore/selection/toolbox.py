"""Tools from any mix of sources, searchable by what a user says."""

from __future__ import annotations

import asyncio
import copy
import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from agentcore.errors import SourceError
from agentcore.names import FIND_TOOLS, TOOL_NAME
from agentcore.selection.links import Links
from agentcore.selection.references import Reference
from agentcore.tool import Effect, Tool

if TYPE_CHECKING:
    from agentcore.selection.embedding import Embedder
    from agentcore.selection.index import Index


# Not the loop's own threads, which slow tools may be holding.
_THREADS = ThreadPoolExecutor(2, "agentcore-selection")


class Toolbox:
    """`Toolbox(tools, more_tools)`, or `Toolbox({"group": tools})` to name the groups.

    With `embeddings=False`, or without the embedding model, keywords alone rank the tools.
    """

    def __init__(
        self,
        *sources: Tool | Iterable[Tool] | Mapping[str, Iterable[Tool]],
        embeddings: bool = True,
    ) -> None:
        self._tools: dict[str, Tool] = {}
        for tool in (tool for source in sources for tool in _tools_of(source)):
            if not isinstance(tool, Tool):
                raise SourceError(f"{tool!r} is not a Tool. Make one with from_function.")
            if tool.name in self._tools or tool.name == FIND_TOOLS:
                raise SourceError(f"The name {tool.name} is taken. Give one source a `prefix`.")
            if not TOOL_NAME.fullmatch(tool.name):
                raise SourceError(
                    f"{tool.name!r} is not a name: use up to 64 letters, digits, _ and -."
                )
            self._tools[tool.name] = tool
        self.listed = [tool for tool in self if tool.listed]
        """The tools that may be offered or found."""
        self._shared = _SharedIndex(self.listed, embeddings)
        self._rows = list(range(len(self.listed)))

    def __len__(self) -> int:
        return len(self._tools)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __contains__(self, name: object) -> bool:
        return name in self._tools

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name]

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(tool.group for tool in self.listed if tool.group))

    def only(self, names: Iterable[str]) -> Toolbox:
        """The named tools alone, such as those that one user may call. It shares this index."""
        wanted, everything = set(names), self._shared.tools
        narrowed = copy.copy(self)
        narrowed._rows = [row for row in self._rows if everything[row].name in wanted]
        narrowed._tools = {name: tool for name, tool in self._tools.items() if name in wanted}
        narrowed.listed = [everything[row] for row in narrowed._rows]
        return narrowed

    def pinning(self, tool: Tool) -> Toolbox:
        """With one more tool, which is pinned and so never searched for. It shares this index."""
        if tool.name in self:
            raise SourceError(f"The name {tool.name} is taken. Give its source a `prefix`.")
        widened = copy.copy(self)
        widened._tools, widened.listed = self._tools | {tool.name: tool}, [*self.listed, tool]
        return widened

    def preview_of(self, tool: Tool) -> Tool | None:
        """The tool's preview. It runs before any approval, so only a read can be one."""
        preview = self.get(tool.preview or "")
        return preview if preview and preview.effect is Effect.READ else None

    def suppliers(self, reference: Reference) -> list[Tool]:
        """The reads whose results hold such ids, the best first."""
        if named := [self[name] for name in reference.named if name in self]:
            return named
        worth = self._shared.links().sources(reference)
        reads = (tool for tool in worth if tool.name in self and tool.effect is Effect.READ)
        return sorted(reads, key=lambda tool: (-worth[tool], not tool.pinned))

    def learn(self, tool: Tool, data: Any) -> None:
        """Let a real result show whose ids a tool supplies. No value of it is kept."""
        self._shared.learn(tool, data)

    def warm(self) -> None:
        """Build the index now, instead of on the first search."""
        if self._rows:
            self._shared.index()

    def rank(self, text: str, k: int = 8, *, earlier: str = "") -> list[tuple[Tool, float]]:
        """The best tools with their scores, best first. `earlier` is what `text` answers.

        Scores are relative: the best is 1. By keywords alone, a request that shares none scores 0.
        """
        if not self._rows or k <= 0:
            return []
        ranked = self._shared.index().rank(text, earlier, self._rows, k)
        return [(self._shared.tools[row], score) for row, score in ranked]

    def search(self, text: str, k: int = 8) -> list[Tool]:
        """The tools that `text` most likely needs, best first. It takes a few ms of CPU."""
        return [tool for tool, _ in self.rank(text, k)]

    async def asearch(self, text: str, k: int = 8) -> list[Tool]:
        """`search`, off the event loop."""
        return [tool for tool, _ in await self.arank(text, k)]

    async def arank(self, text: str, k: int = 8, *, earlier: str = "") -> list[tuple[Tool, float]]:
        """`rank`, off the event loop."""
        rank = partial(self.rank, text, k, earlier=earlier)
        return await asyncio.get_running_loop().run_in_executor(_THREADS, rank)


class _SharedIndex:
    def __init__(self, tools: list[Tool], embeddings: bool) -> None:
        self.tools, self._embeddings = tools, embeddings
        self._lock = threading.Lock()
        self._index: Index | None = None
        self._links: Links | None = None

    def links(self) -> Links:
        # Under no lock: the event loop must not wait for an index, and twice is harmless.
        self._links = self._links or Links(self.tools)
        return self._links

    def learn(self, tool: Tool, data: Any) -> None:
        # A toolbox that is offered whole is never ranked, and has nothing to learn.
        if self._index:
            self._index.links.learn(tool, data)

    def index(self) -> Index:
        with self._lock:
            if self._index is None:
                # Here, so that a program that never searches never imports numpy.
                from agentcore.selection.index import Index

                self._index = Index(self.tools, self.links(), embeddings=self._embeddings)
            return self._index


def fetch_embedding_model(model: str = "") -> bool:
    """Download the embedding model (90 MB) into the user's cache, unless it is there.

    Call it at set-up or start-up: a search never downloads. Returns whether the model is ready.
    `model` names another one, as for `load_embedding_model`.
    """
    from agentcore.selection import embedding

    return embedding.fetch(model or embedding.REPOSITORY)


def load_embedding_model(model: str = "") -> Embedder | None:
    """The model that ranks tools, to embed other texts with. A process loads each model once.

    `model` names another: a Hugging Face repository, or the absolute path of a folder, that holds a
    mean-pooled sentence model in ONNX. Returns None if it is off, or is not on this machine.
    """
    from agentcore.selection import embedding

    return embedding.load(model or embedding.REPOSITORY)


def _tools_of(source: Tool | Iterable[Tool] | Mapping[str, Iterable[Tool]]) -> Iterable[Tool]:
    if isinstance(source, Mapping):
        return (replace(tool, group=group) for group, tools in source.items() for tool in tools)
    return source if isinstance(source, Iterable) else [source]
