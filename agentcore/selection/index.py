"""Ranks tools for a request: by meaning and by keywords, with each id's supplier close behind."""

import re
from collections.abc import Sequence

import numpy as np

from agentcore import names
from agentcore.selection import embedding
from agentcore.selection.keywords import Keywords, Scores
from agentcore.selection.links import Links
from agentcore.selection.results import result_fields
from agentcore.selection.supplies import looks_up
from agentcore.tool import Tool

MAX_QUERY = 2_000

# Shares of a score. `python -m benchmarks.selection` measures a change to them.
MEANING, WORDS, FIELD_WORDS = 0.6, 0.3, 0.1
NAME, GIST, RESULT = 0.4, 0.4, 0.2
EARLIER = 0.6
UNMATCHED = 0.6
QUESTION_BONUS, VERB_BONUS = 0.2, 0.15

_PROPER_NAME = re.compile(r"(?<=[\w,] )(?:[A-Z][a-z][\w'’]*+:?(?: (?:of|the|and) (?=[A-Z]))? ?)++")
_CODE = re.compile(r"\b(?:[A-Z]{3,}[0-9]+|[A-Z]{6,})\b")
_PERSONAL = re.compile(r"\b(my|me|mine|our|I)\b", re.I)
# To an embedding, "rename the group" is as near to deleting a group as to updating one.
_VERBS = {
    ("PUT", "PATCH"): re.compile(r"\b(rename|change|edit|update|set|move|mark)\b", re.I),
    ("DELETE",): re.compile(r"\b(remove|delete|rid|drop|cancel|clear)\b", re.I),
    ("POST",): re.compile(r"\b(create|add|new|make|start)\b", re.I),
}
_QUESTION = re.compile(r"\W*(wh(at|ich|o|ere|en)|how (many|much)|is|are|do you|show|list)\b", re.I)


class Index:
    def __init__(self, tools: Sequence[Tool], links: Links, *, embeddings: bool) -> None:
        results = [list(result_fields(tool)) for tool in tools]
        self._words = Keywords(
            [" ".join((_name(t), t.title, t.group, _gist(t), *t.examples)) for t in tools]
        )
        self._field_words = Keywords(
            [" ".join({*_arguments(t), *r}) for t, r in zip(tools, results, strict=True)]
        )
        self.links = links
        self._reads = np.array([looks_up(tool) for tool in tools], np.float32)
        self._takes_words = self._reads * np.array([bool(tool.text) for tool in tools])
        methods = [tool.operation.method if tool.operation else "" for tool in tools]
        self._writes = {
            verbs: np.isin(methods, some) * (1 - self._reads) for some, verbs in _VERBS.items()
        }
        embedder = embedding.load() if embeddings else None
        self._meanings = embedder and _Meanings(embedder, tools, results)

    def rank(self, text: str, earlier: str, rows: Sequence[int], k: int) -> list[tuple[int, float]]:
        """The best `k` of `rows`, with their scores. A supplier follows its dependant."""
        if len(text) > MAX_QUERY:
            text = f"{text[: MAX_QUERY // 4]} {text[-MAX_QUERY * 3 // 4 :]}"
        if not text.isupper() and "code" not in text.lower():
            # "SPRING10" means nothing to either index, but its shape does.
            text = _CODE.sub(r"code \g<0>", text)
        scores = dict(zip(rows, self._scores(text, earlier, rows).tolist(), strict=True))
        spread = self.links.spread(scores, is_personal=bool(_PERSONAL.search(text)))
        return list(spread.items())[:k]

    def _scores(self, text: str, earlier: str, rows: Sequence[int]) -> Scores:
        words = self._words.score(text) + EARLIER * self._words.score(earlier)
        scores = WORDS * _scaled(words[rows]) + FIELD_WORDS * _scaled(
            self._field_words.score(text)[rows]
        )
        if self._meanings:
            # "Who directed Titanic" is about directors, and not about ships.
            unnamed = _PROPER_NAME.sub("", text)
            near = self._meanings.near([(text, 0.5), (unnamed, 0.5), (earlier, EARLIER)])
            scores += MEANING * _scaled(near[rows])
        # Words that no tool has are mostly the name of something to search for.
        scores += UNMATCHED * self._words.unknown_share(text) ** 2 * self._takes_words[rows]
        if not scores.any():
            return scores
        if _QUESTION.match(text):
            scores += QUESTION_BONUS * self._reads[rows] * (scores > 0)
        for verbs, writes in self._writes.items():
            if verbs.search(text):
                scores += VERB_BONUS * writes[rows] * (scores > 0)
        scores /= scores.max()
        return scores


class _Meanings:
    def __init__(
        self, embedder: embedding.Embedder, tools: Sequence[Tool], results: list[list[str]]
    ) -> None:
        self._embed = embedder.embed
        # Apart, because in one text a long description drowns the name.
        fields = (" ".join(names.words(" ".join(found))[:40]) for found in results)
        views = [
            (_name(t), _gist(t), text or _gist(t)) for t, text in zip(tools, fields, strict=True)
        ]
        examples = [example for tool in tools for example in tool.examples]
        vectors = embedder.embed_kept([text for view in views for text in view] + examples)
        end = 3 * len(tools)
        self._tools = NAME * vectors[0:end:3] + GIST * vectors[1:end:3] + RESULT * vectors[2:end:3]
        self._examples = vectors[end:]
        self._owners = np.repeat(np.arange(len(tools)), [len(tool.examples) for tool in tools])
        # Each example names things by the way. In their mean, what is left is the task.
        self._means = self._tools.copy()
        np.add.at(self._means, self._owners, self._examples)
        rows = np.unique(self._owners)
        self._means[rows] /= np.linalg.norm(self._means[rows], axis=1, keepdims=True)

    def near(self, texts: list[tuple[str, float]]) -> Scores:
        """The weighted sum of each text's similarity to each tool, with its examples."""
        texts = [(text, weight) for text, weight in texts if text] or [("", 1)]
        vectors = self._embed([text for text, _ in texts])
        # Not `@`, whose BLAS threads spin for ten times as long as the work takes.
        near, examples, means = (
            np.einsum("td,qd->tq", each, vectors)
            for each in (self._tools, self._examples, self._means)
        )
        np.maximum.at(near, self._owners, examples)
        near = (near + means) / 2
        summed: Scores = near @ np.array([weight for _, weight in texts], np.float32)
        return summed


def _name(tool: Tool) -> str:
    return " ".join(dict.fromkeys(names.words(tool.name)))


def _gist(tool: Tool) -> str:
    """The start of the description. The rest is mostly about how to call it."""
    return names.clip(tool.description, 120)


def _arguments(tool: Tool) -> list[str]:
    fields = tool.schema.get("properties", {})
    return [*fields, *(str(v) for field in fields.values() for v in field.get("enum", ())[:20])]


def _scaled(scores: Scores) -> Scores:
    """From 0 to 1. Equal scores, as in a toolbox of one, are 1 unless they are nothing."""
    spread = np.ptp(scores)
    scaled: Scores = (scores - scores.min()) / spread if spread else np.sign(scores).clip(0)
    return scaled
