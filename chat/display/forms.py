"""A form for any tool, drawn from the schema of its arguments."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from agentcore import HIDDEN, Arguments, Effect, Result, Tool, dumps
from chat.conf import config
from chat.core import decimals, uploads
from chat.display import edits, failures, moments, references, shapes, submissions
from chat.display.references import Choices, Known, Reference
from chat.display.shapes import Schema

DEPTH = 4
ROWS = 100
FIELDS_IN_VIEW = 4
SCALE = 10
"""A whole number with so few values, such as a rating, is picked and not typed."""
_INPUT_TYPES = {"email": "email", "uri": "url", "date": "date", "date-time": "datetime-local"}
_BOUNDS = {"minimum": "min", "maximum": "max", "maxLength": "maxlength"}


Options = Sequence[tuple[str, str]]
"""Each value, with its name."""


@dataclass
class Asking:
    """A call that is not complete yet, and what is known of it."""

    tool: Tool
    values: Arguments
    faults: Mapping[str, str] = field(default_factory=dict)
    known: Known = field(default_factory=Known)
    again: bool = False
    """The person has filled the form in, so what is wrong with it is theirs to mend."""
    refusal: Result | None = None
    preview: Result | None = None
    words: str = ""
    """Those of the person's message that may name something."""

    @property
    def cannot_choose(self) -> list[Reference]:
        """The ids that the call needs, for which a form would have nothing to offer."""
        lacking = [
            each
            for each in self.known.choices.values()
            if each.reference.required and each.reference.opaque
            if not each.reference.values(self.values)
        ]
        # Once the thing itself is chosen, the form comes back with its parts.
        first = lacking[:1] if lacking and lacking[0].reference.in_path else lacking
        return [each.reference for each in first if not (each.rows or each.sought)]

    @property
    def errors(self) -> list[str]:
        failed = self.refusal or (self.preview if self.again else None)
        told = failures.sentences(failed) if failed and not failed.ok else []
        return [failures.about(path, text) for path, text in self.faults.items()] or told


@dataclass
class Field:
    name: str
    label: str
    control: str = "input"
    """`input`, `textarea`, `select`, `checkboxes`, `file`, `group`, `rows`, `fixed` or `hidden`."""
    help: str = ""
    required: bool = False
    error: str = ""
    value: Any = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    options: Sequence[tuple[str, str]] = ()
    children: list["Field"] = field(default_factory=list)
    blank_row: "Field | None" = None
    search: tuple[str, str] | None = None
    """The name and the words of a box that finds further options."""


def render(asking: Asking) -> str:
    tool, values = asking.tool, asking.values
    builder = _Builder(dict(asking.faults), asking.known, tool)
    current = edits.current(tool, asking.known)
    fields = builder.children("", tool.inputs, tool.hide_secrets(current | values), True)
    for each in fields:
        if each.name in shapes.PAGE_ARGUMENTS and not (each.required or each.error):
            each.control = "hidden"
    subject = [
        each for each in fields if builder.is_subject(each.name) and each.control == "select"
    ]
    # Its values and its parts can be shown only once it is chosen.
    is_first_step = bool(subject) and (
        bool(tool.hints.get("record"))
        or any(
            each.reference.opaque and not (each.rows or each.reference.listing)
            for each in asking.known.choices.values()
        )
    )
    if is_first_step:
        kept = submissions.flatten(tool.hide_secrets(values))
        fields = [*subject, *(Field(name, "", "hidden", value=value) for name, value in kept)]
    hidden = [each for each in fields if each.control == "hidden"]
    fields = [each for each in fields if each.control != "hidden"]
    began = _Builder({}, asking.known, tool).children("", tool.inputs, current, True)
    for name, text in _entries(each for each in began if each.name in current):
        hidden.append(Field(edits.WAS + name, "", "hidden", value=text))
    filled = values.keys() | {
        name for name, value in current.items() if value not in (None, "", [])
    }
    in_view = [each for each in fields if each.required or each.error or each.name in filled]
    room = FIELDS_IN_VIEW - sum(each.control != "fixed" for each in in_view)
    plain = [each for each in fields if each not in in_view and not each.children]
    in_view += plain[: max(room, 0)]
    in_view.sort(key=lambda each: (not builder.is_subject(each.name), not each.required))
    return render_to_string(
        "chat/form.html",
        {
            "tool": tool,
            "fields": [*hidden, *in_view],
            "more": [each for each in fields if each not in in_view],
            "errors": replace(asking, faults=builder.faults).errors,
            "is_first_step": is_first_step,
            "file_bytes": config().limits.file_bytes if uploads.taken_by(tool) else None,
            "submit": _("Continue") if tool.effect is Effect.CONFIRM else tool.title,
        },
    )


def _entries(fields: Iterable[Field]) -> Iterator[tuple[str, str]]:
    """What a browser would send for these fields, if nobody touched them."""
    for each in fields:
        if each.control == "checkboxes":
            yield from ((each.name, value) for value, _name in each.options if value in each.value)
        elif each.control in ("group", "rows"):
            yield from _entries(each.children)
        else:
            yield each.name, each.value


@dataclass
class _Builder:
    faults: dict[str, str]
    """Those that no field has taken yet."""
    known: Known
    tool: Tool

    def is_subject(self, name: str) -> bool:
        found = self.known.at(name)
        return bool(found and found.reference.in_path)

    def children(self, prefix: str, schema: Schema, values: Any, required: bool) -> list[Field]:
        values = values if isinstance(values, dict) else {}
        needed = schema.get("required", ()) if required else ()
        return [
            self.field(prefix + key, key, shapes.plain(part), values.get(key), key in needed)
            for key, part in schema.get("properties", {}).items()
        ]

    def field(self, name: str, key: str, schema: Schema, value: Any, required: bool) -> Field:
        made = Field(
            name,
            shapes.label(key, schema),
            help=shapes.advice(schema),
            required=required,
            error=self.faults.pop(name, ""),
            value="" if value == HIDDEN else _text(value),
        )
        kind, items = shapes.kind(schema), shapes.plain(schema.get("items"))
        shallow = name.count(".") < DEPTH
        found = self.known.at(name)
        if uploads.is_file(schema):
            given = value if isinstance(value, list) else [value]
            made.control, made.value = "file", ""
            made.options = [(each, kept) for each in given if (kept := uploads.name_in(each))]
            made.attributes = {"multiple": ""} if kind == "array" else {}
        elif found and (found.rows or found.reference.opaque) and kind != "array":
            _offer_things(made, found)
        elif found and found.rows:
            _offer_things(made, found, many=value if isinstance(value, list) else [])
        elif options := _fixed_options(schema):
            made.control, made.options = "select", options
            made.value = made.value or _text(schema.get("default"))
            if made.value and made.value not in dict(options):
                made.options = [(made.value, made.value), *options]
        elif kind == "object" and schema.get("properties") and shallow:
            made.control = "group"
            made.children = self.children(f"{name}.", schema, value, required)
        elif kind == "array" and (options := _fixed_options(items)):
            made.control, made.options = "checkboxes", options
            made.value = [_text(each) for each in value] if isinstance(value, list) else []
        elif kind == "array" and shallow:
            rows = value[:ROWS] if isinstance(value, list) and value else [None]
            made.control = "rows"
            made.children = [self._row(name, str(n), items, row) for n, row in enumerate(rows)]
            made.blank_row = self._row(name, "*", items, None)
            if made.blank_row.control == "hidden" and not value:
                made.control = "hidden"
        else:
            _make_input(made, kind, schema)
            if key in self.tool.hints.get("money", ()):
                made.label += f" ({config().currency})"
            if self.tool.is_secret(key) and made.attributes.get("type") == "text":
                made.attributes |= {"type": "password", "autocomplete": "off"}
            elif not self.tool.hints.get("record") and (
                now := _text(self.known.now(self.tool).get(name))
            ):
                made.attributes["placeholder"] = now[:200]
        return made

    def _row(self, name: str, index: str, schema: Schema, value: Any) -> Field:
        row = self.field(f"{name}.{index}", _("Item"), schema, value, False)
        if value is None:
            # A default that was filled in would send a row that nobody asked for.
            for child in row.children:
                child.value = ""
        return row


def _offer_things(made: Field, found: Choices, many: list[Any] | None = None) -> None:
    """By their names. An id that cannot be chosen is kept if it is given, and never asked for."""
    reference = found.reference
    made.label = shapes.label(reference.noun) if made.label == "ID" else made.label
    made.label = made.label.removesuffix(" ID")
    chosen = [made.value] if many is None else [_text(each) for each in many]
    names = {value: shapes.name_of(row) for value, row in found.rows.items()} | found.captions
    names |= {value: f"#{value}" for value in chosen if value and value not in names}
    uses = Counter(names.values())
    made.options = [(v, f"{name} · #{v}" if uses[name] > 1 else name) for v, name in names.items()]
    if many is not None:
        made.control, made.value = "checkboxes", chosen
    elif made.value and (found.is_fixed or not found.rows) and not found.sought:
        row = found.rows.get(made.value)
        made.control = "fixed"
        is_named = row and made.value not in found.captions
        made.options = [
            (made.value, shapes.title_of(row) if row and is_named else names[made.value])
        ]
        return
    else:
        made.control = "select" if names or found.sought else "hidden"
        if made.required and len(names) == 1:
            [made.value] = names
    if (found.sought or not found.complete) and references.can_search(reference.listing):
        made.search = submissions.SEARCH + reference.path, found.sought


def _fixed_options(schema: Schema) -> Options:
    if shapes.kind(schema) == "boolean":
        return [("true", _("Yes")), ("false", _("No"))]
    low, high = schema.get("minimum", 0), schema.get("maximum", math.inf)
    if shapes.kind(schema) == "integer" and "minimum" in schema and 0 < high - low <= SCALE:
        return [(str(each), str(each)) for each in range(math.ceil(low), int(high) + 1)]
    values = [_text(value) for value in schema.get("enum", ()) if value not in (None, "")]
    names = shapes.choice_names(schema)
    return [(v, names.get(v) or (shapes.label(v) if v.islower() else v)) for v in values]


def _make_input(made: Field, kind: str, schema: Schema) -> None:
    made.attributes = {html: schema[key] for key, html in _BOUNDS.items() if key in schema}
    if schema.get("default") is not None:
        made.attributes["placeholder"] = _text(schema["default"])
    if kind in ("integer", "number"):
        made.attributes |= {"type": "number", "step": 1 if kind == "integer" else "any"}
    elif kind in ("object", "array"):
        made.control, made.help = "textarea", " ".join([made.help, _("Write it as JSON.")]).strip()
    elif "\n" in made.value or (schema.get("maxLength", 0) > 300 and "format" not in schema):
        made.control = "textarea"
    else:
        made.attributes["type"] = _INPUT_TYPES.get(schema.get("format", ""), "text")
        if schema.get("format") == "decimal":
            made.attributes["inputmode"] = "decimal"
            made.value = decimals.shown(made.value)
        if schema.get("format") == "date-time":
            made.value = moments.for_input(made.value)
            made.attributes["step"] = 1 if made.value.count(":") > 1 else 60
            made.help = f"{made.help} {_('Time zone: %s') % moments.zone()}".strip()


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dumps(value)
