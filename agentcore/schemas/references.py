"""Following `$ref` inside one document."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from agentcore.errors import SourceError


def lookup(root: Mapping[str, Any], reference: str) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        raise SourceError(f"The reference {reference} leads outside the document.")
    node: Any = root
    try:
        for part in reference.split("/")[1:]:
            key = unquote(part).replace("~1", "/").replace("~0", "~")
            # A YAML reader makes numbers of keys such as 200.
            node = node[key] if isinstance(node, dict) and key in node else node[int(key)]
    except (LookupError, ValueError, TypeError):
        raise SourceError(f"The reference {reference} leads nowhere.") from None
    return node


def follow(root: Mapping[str, Any], node: Any) -> dict[str, Any]:
    """The object that `node` is or refers to. Keys beside a `$ref` win."""
    if isinstance(node, dict) and "$ref" not in node:
        return node
    seen: set[str] = set()
    while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        if reference in seen:
            raise SourceError(f"The reference {reference} leads only to itself.")
        seen.add(reference)
        target = lookup(root, reference)
        beside = {key: value for key, value in node.items() if key != "$ref"}
        node = {**target, **beside} if beside and isinstance(target, dict) else target
    if not isinstance(node, dict):
        raise SourceError(f"Expected an object, and found {type(node).__name__}.")
    return node
