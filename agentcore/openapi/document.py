"""Reads a Swagger 2.0 or OpenAPI 3 document, with the files that it refers to."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

from agentcore import yamltext
from agentcore.errors import SourceError
from agentcore.openapi.sending import download, origin
from agentcore.schemas.normalising import Normaliser
from agentcore.schemas.references import follow

log = logging.getLogger("agentcore")

Source = str | os.PathLike[str] | Mapping[str, Any]

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
MAX_FILES = 5_000
_OUTSIDE_REFERENCE = re.compile(rb"""\$ref["']?\s*+:\s*+(?:[>|]-?\s*+)?+["']?+[^#]""")


class Document:
    def __init__(self, root: Mapping[str, Any], url: str = "") -> None:
        if not isinstance(root, Mapping) or not root.keys() & {"openapi", "swagger", "paths"}:
            raise SourceError(
                "This is not an OpenAPI document: it has no `openapi` or `swagger` key."
            )
        self.root, self.url = root, url
        self.is_swagger = "swagger" in root
        self.paths = {
            path: item for path, item in as_map(root.get("paths")).items() if str(path)[:2] != "x-"
        }
        self._followed: dict[str, dict[str, Any]] = {}
        self.inputs = Normaliser(root)
        self.outputs = Normaliser(root, reading=True)

    @classmethod
    def load(cls, source: Source, headers: Mapping[str, str]) -> "Document":
        if isinstance(source, Mapping):
            return cls(source)
        is_url = isinstance(source, str) and source.lower().startswith(("http://", "https://"))
        url = str(source) if is_url else Path(source).expanduser().resolve().as_uri()
        content = _read(url, headers)
        root = yamltext.load(content, _label(url))
        if isinstance(root, dict) and _OUTSIDE_REFERENCE.search(content):
            _bundle(root, url, headers)
        return cls(root, url if is_url else "")

    def follow(self, node: Any) -> dict[str, Any]:
        if isinstance(node, dict) and len(node) == 1 and isinstance(name := node.get("$ref"), str):
            # Hundreds of operations may share one parameter.
            if name not in self._followed:
                self._followed[name] = follow(self.root, node)
            return self._followed[name]
        return follow(self.root, node)

    @cached_property
    def security_schemes(self) -> dict[str, dict[str, Any]]:
        schemes = as_map(self.root.get("components")).get("securitySchemes")
        schemes = as_map(schemes or self.root.get("securityDefinitions"))
        found = {}
        for name, scheme in schemes.items():
            with contextlib.suppress(SourceError):
                found[name] = self.follow(scheme)
        return found

    def server(self, servers: Any = None) -> str:
        """The address that the document gives, or an empty string."""
        if self.is_swagger:
            here = urlsplit(self.url)
            schemes = as_list(self.root.get("schemes")) or [here.scheme or "https"]
            host = self.root.get("host") or here.netloc
            scheme = "https" if "https" in schemes else schemes[0]
            return f"{scheme}://{host}{self.root.get('basePath') or ''}" if host else ""
        server = as_map(next(iter(as_list(servers) or as_list(self.root.get("servers"))), None))
        url = str(server.get("url") or "/")
        for name, variable in as_map(server.get("variables")).items():
            url = url.replace(f"{{{name}}}", str(as_map(variable).get("default", "")))
        url = urljoin(self.url, url)
        return url if url.startswith(("http://", "https://")) else ""

    def has_other_route(self, path: str, own: str) -> bool:
        """Whether a decoded path matches any template but `own`, be it a tool's or not."""
        routes = (route for template, route in self._routes.items() if template != own)
        return any(route.fullmatch(path.rstrip("/")) for route in routes)

    @cached_property
    def _routes(self) -> dict[str, re.Pattern[str]]:
        pieces = {path: re.split(r"\{[^}]*\}", str(path).rstrip("/")) for path in self.paths}
        return {
            path: re.compile("[^/]+".join(map(re.escape, fixed))) for path, fixed in pieces.items()
        }


def operations_of(item: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The method and operation object of each operation of a path."""
    for key, spec in item.items():
        if str(key).lower() in METHODS:
            yield key.upper(), spec
    for method, spec in as_map(item.get("additionalOperations")).items():
        yield str(method), spec


def as_map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return list(value) if value and isinstance(value, list | tuple) else []


def _read(url: str, headers: Mapping[str, str]) -> bytes:
    if not url.startswith("file:"):
        return download(url, headers)
    try:
        return Path(_label(url)).read_bytes()
    except OSError as error:
        raise SourceError(f"Cannot read {_label(url)}: {error.strerror}.") from None


def _label(url: str) -> str:
    parts = urlsplit(url)
    return url2pathname(parts.path) if parts.scheme == "file" else origin(url) + parts.path


def _bundle(root: dict[str, Any], url: str, headers: Mapping[str, str]) -> None:
    """Bring the files that `root` refers to under its `x-files`, so that all references are local.

    Only JSON and YAML files of the document's own origin are read: one from the web can reach
    neither the disk nor another host.
    """
    files: list[Any] = []
    homes = {url: "#"}
    queue: list[tuple[Any, str]] = [(root, url)]
    for node, base in queue:
        values = node.values() if isinstance(node, dict) else node
        queue += [(value, base) for value in values if isinstance(value, dict | list)]
        if not isinstance(node, dict) or not isinstance(node.get("$ref"), str):
            continue
        file, _, pointer = node["$ref"].partition("#")
        target = urljoin(base, file)
        is_allowed = origin(target) == origin(url) and target.endswith((".json", ".yaml", ".yml"))
        if target not in homes and is_allowed and len(files) < MAX_FILES:
            try:
                files.append(yamltext.load(_read(target, headers), _label(target)))
            except SourceError as error:
                log.warning("%s", error)
                files.append(None)
            homes[target] = f"#/x-files/{len(files) - 1}"
            queue.append(([files[-1]], target))
        if target in homes:
            node["$ref"] = homes[target] + pointer
    root["x-files"] = files
