"""Where a list goes on, for a reader who was shown only the first rows of a page."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from agentcore.names import argument_name

SKIP = "skip"
"""The argument that leaves out a page's first rows. The API never gets it."""


@dataclass(frozen=True, slots=True)
class Page:
    """Of a result that is a list, or has one under `results`."""

    arguments: Mapping[str, Any]
    size: int
    following: Mapping[str, Any] | None
    """The arguments for the API's own next page."""

    def after(self, shown: int) -> dict[str, Any] | None:
        """The arguments for the rows that follow the first `shown`, or None if there are none."""
        if shown < self.size:
            return {**self.arguments, SKIP: self.arguments.get(SKIP, 0) + shown}
        return None if self.following is None else dict(self.following)


def rows_of(data: Any) -> list[Any] | None:
    rows = data.get("results") if isinstance(data, dict) else data
    return rows if isinstance(rows, list) else None


def with_rows(data: Any, rows: list[Any]) -> Any:
    return {**data, "results": rows} if isinstance(data, dict) else rows


def next_page(data: Any, takes: Container[str]) -> dict[str, Any]:
    """What `next` changes in the arguments. It is a link or a page's number, perhaps nested."""
    holders = (data, *data.values()) if isinstance(data, dict) else ()
    link = next((each["next"] for each in holders if isinstance(each, dict) and "next" in each), 0)
    if isinstance(link, str):
        pairs = ((argument_name(k), v) for k, v in parse_qsl(urlsplit(link).query))
        return {name: value for name, value in pairs if name in takes}
    return {"page": link} if link and "page" in takes else {}
