"""Which of a tool's arguments are ids, and which reads turn them into things with names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import inflection

from agentcore import Arguments, Effect, Tool, Toolbox
from chat.display import shapes
from chat.display.shapes import Schema

Row = dict[str, Any]

_PARAMETER = re.compile(r"\{([^}]+)\}")
_SAYS_ID = re.compile(r"(^|[ _])(id|pk|uuid)s?\b")
_SEARCHES = ("q", "search", "query")


@dataclass(frozen=True)
class Reference:
    """An argument that names something else."""

    path: str
    """Without the numbers of rows: `items.line`."""
    noun: str
    required: bool
    in_path: bool
    opaque: bool
    """Unlike a code or a slug, it is nothing that a person could type."""
    listing: Tool | None
    reader: Tool | None
    """Reads one of them."""
    row_key: str = ""
    """The field of a listed row that it holds, where the hint `relations` says so."""

    @property
    def key(self) -> str:
        return self.path.rpartition(".")[2]

    def values(self, arguments: Arguments) -> list[str]:
        """Also those of a record, which may hold the whole thing in place of its id."""
        found: list[Any] = [arguments]
        for step in self.path.split("."):
            inner = [each.get(step) for each in found if isinstance(each, dict)]
            found = [one for each in inner for one in (each if isinstance(each, list) else [each])]
        found = [each.get(self.row_key) if isinstance(each, dict) else each for each in found]
        return list(dict.fromkeys(str(each) for each in found if isinstance(each, str | int)))


@dataclass
class Choices:
    """What was found of the things that one argument can name."""

    reference: Reference
    rows: dict[str, Row] = field(default_factory=dict)
    """By id."""
    captions: dict[str, str] = field(default_factory=dict)
    """By id, for the rows that have no name."""
    complete: bool = True
    sought: str = ""
    is_fixed: bool = False


@dataclass
class Known:
    """What the visitor's own reads say about a call's ids."""

    choices: dict[str, Choices] = field(default_factory=dict)
    """By the path of the argument."""
    record: Row | None = None
    """The thing that the call is about, as it is now."""

    def at(self, name: str) -> Choices | None:
        """For a field's name, such as `items.0.line`."""
        return self.choices.get(re.sub(r"\.(\d+|\*)(?=\.|$)", "", name))

    @property
    def subjects(self) -> list[str]:
        return [path for path, each in self.choices.items() if each.reference.in_path]

    def ids(self, name: str, value: Any) -> Any:
        """A record's value as a call takes it: with the things that it holds whole as their ids."""
        if isinstance(value, list):
            return [self.ids(name, each) for each in value]
        found = self.at(name)
        is_whole = found and isinstance(value, dict)
        return value.get(found.reference.row_key or "id") if found and is_whole else value

    def now(self, tool: Tool) -> Row:
        """The values that a call would replace. Only PATCH and PUT say that they replace any."""
        replaces = tool.operation and tool.operation.method in ("PATCH", "PUT")
        return (replaces and self.record) or {}

    def record_to_delete(self, tool: Tool) -> Tool | None:
        """The read of the record that the call deletes, if its approval is to show that."""
        if not (tool.operation and tool.operation.method == "DELETE" and self.subjects):
            return None
        reader = self.choices[self.subjects[-1]].reference.reader
        is_it = reader and _route(shapes.reads(reader) or "") == _route(tool.operation.path)
        return reader if reader and is_it and tool.hints.get("record") else None

    def name(self, name: str, value: object) -> str:
        found = self.at(name)
        row = found.rows.get(str(value)) if found else None
        return found.captions.get(str(value)) or shapes.title_of(row) if found and row else ""


def of(tool: Tool, tools: Toolbox, site: Toolbox) -> list[Reference]:
    """Ids are recognised by all of the `site`'s tools, and looked up with the visitor's `tools`."""
    own = tool.operation.path if tool.operation else ""
    reads = {_route(path): each for each in tools if (path := shapes.reads(each))}
    collections = {
        _route(match.string[: match.start()])
        for each in site
        if each.operation
        for match in _PARAMETER.finditer(each.operation.path)
    }
    # Staff and customers may each have their /products/, and the visitor can read one of them.
    by_name = {_last(route): route for route in sorted(collections, key=reads.__contains__)}
    found, related = [], {each.path: each for each in relations(tool, tools)}
    for path, schema, required in _leaves(tool.inputs, "", True):
        key = inflection.underscore(path.rpartition(".")[2])
        noun = inflection.singularize(re.sub(r"_(id|pk|uuid)s?$", "", key))
        in_path, hinted = f"{{{path}}}" in own, tool.hints.get("choices", {}).get(path)
        # A filter takes an id, even where the rows have a slug or a link.
        is_related = path in related and not (shapes.reads(tool) and related[path].row_key != "id")
        if is_related and not (in_path or hinted):
            found.append(replace(related[path], required=required))
            continue
        is_key = shapes.kind(schema) == "integer" or schema.get("format") == "uuid"
        if in_path:
            collection = _route(own.partition(f"{{{path}}}")[0])
        elif noun == "parent":
            collection = _route(own.partition("{")[0])
        else:
            words = inflection.pluralize(noun).split("_")
            tails = ("_".join(words[start:]) for start in range(len(words)))
            collection = next((by_name[tail] for tail in tails if tail in by_name), "")
        listing = tools.get(hinted) if hinted else reads.get(collection)
        listing = listing or tools.get(f"{inflection.pluralize(noun)}_list")
        said = f"{key} {schema.get('description', '')}".lower() if is_key else key
        opaque = bool(_SAYS_ID.search(said)) or (
            is_key and bool(collection or hinted or listing or _is_part(tool, noun))
        )
        if opaque or hinted or (in_path and "enum" not in schema):
            if listing and (listing.effect is not Effect.READ or listing.schema.get("required")):
                listing = None
            named = inflection.singularize(_last(collection)) if noun in ("id", "pk") else noun
            named = (
                tool.hints.get("noun", named) if own.rstrip("/").endswith(f"{{{path}}}") else named
            )
            reader = reads.get(f"{collection}/{{}}")
            found.append(Reference(path, named, required, in_path, opaque, listing, reader))
    # What a call is about comes first, since the parts that it names are found in its record.
    return sorted(found, key=lambda each: own.find(f"{{{each.path}}}") if each.in_path else 10**6)


def relations(tool: Tool, tools: Toolbox) -> Iterator[Reference]:
    """The fields, of its arguments or its result, that point to a list among these `tools`."""
    for name, target in tool.hints.get("relations", {}).items():
        list_name, _dot, key = target.partition(".")
        listing, key = tools.get(list_name), key or "id"
        if listing and listing.effect is Effect.READ and not listing.schema.get("required"):
            # A thing that is read by its slug cannot be read by its id.
            own = {f"{shapes.reads(listing)}/{{{each}}}" for each in (key, key.replace("pk", "id"))}
            reader = next((each for each in tools if shapes.reads(each) in own), None)
            yield Reference(name, name, False, False, True, listing, reader, key)


def to_read(reference: Reference, value: str, tool: Tool, given: Arguments) -> Arguments | None:
    """The arguments for its `reader`, whose path may call the same ids by other names."""
    assert reference.reader and reference.reader.operation and tool.operation
    *above, last = _PARAMETER.findall(reference.reader.operation.path)
    ours = [given.get(name) for name in _PARAMETER.findall(tool.operation.path)][: len(above)]
    if above and (not reference.in_path or None in ours):
        return None
    return {**dict(zip(above, ours, strict=True)), last: value}


def reader_at(tool: Tool, tools: Toolbox) -> Tool | None:
    """The read of what a PATCH or PUT changes, if its path has no id."""
    operation = tool.operation
    if not operation or operation.method not in ("PATCH", "PUT") or "{" in operation.path:
        return None
    return next((each for each in tools if shapes.reads(each) == _route(operation.path)), None)


def parts(reference: Reference, record: Mapping[str, Any] | None) -> dict[str, Row]:
    """The rows inside a record that the argument chooses from, such as an order's lines."""
    inside = record or {}
    own, namesake = inflection.pluralize(reference.noun), reference.path.partition(".")[0]
    return by_id(inside.get(own), "id") or by_id(inside.get(namesake), reference.key, "")


def by_id(rows: Any, key: str, otherwise: str = "id") -> dict[str, Row]:
    pairs = (
        (row.get(key, row.get(otherwise)), row)
        for row in (rows if isinstance(rows, list) else ())
        if isinstance(row, dict)
    )
    return {str(value): row for value, row in pairs if value is not None}


def search_argument(listing: Tool | None) -> str | None:
    takes = listing.schema.get("properties", {}) if listing else {}
    return (listing and listing.text) or next((name for name in _SEARCHES if name in takes), None)


def can_search(listing: Tool | None) -> bool:
    """By its own search, or else by reading its pages."""
    return bool(search_argument(listing) or (listing and listing.hints.get("paged")))


def start_for(tool: Tool, tools: Toolbox) -> Tool | None:
    """The read whose card leads to this call: the nearest above its path, or the site's search."""
    own = tool.operation.path if tool.operation else ""
    ready = [
        each for each in tools.listed if shapes.reads(each) and not each.schema.get("required")
    ]
    above = [each for each in ready if "{" in own and own.startswith(f"{shapes.reads(each)}/")]
    search = next((each for each in ready if each.pinned and each.text), None)
    return max(above, key=lambda each: len(shapes.reads(each) or ""), default=search)


def _is_part(tool: Tool, noun: str) -> bool:
    """Whether what the tool returns has a list of these, each with an id."""
    rows = shapes.field(shapes.plain(tool.returns), inflection.pluralize(noun))
    return "id" in shapes.plain(rows.get("items")).get("properties", {})


def _leaves(schema: Schema, prefix: str, required: bool) -> Iterator[tuple[str, Schema, bool]]:
    for key in schema.get("properties", {}):
        part = shapes.field(schema, key)
        if shapes.kind(part) == "array":
            part = {"description": part.get("description", ""), **shapes.plain(part.get("items"))}
        needed = required and key in schema.get("required", ())
        if part.get("properties"):
            yield from _leaves(part, f"{prefix}{key}.", needed)
        elif prefix or key not in shapes.PAGE_ARGUMENTS:
            yield prefix + key, part, needed


def _route(path: str) -> str:
    return _PARAMETER.sub("{}", path).rstrip("/")


def _last(route: str) -> str:
    return route.rpartition("/")[2].replace("-", "_")
