"""A form for any tool, drawn from the schema of its arguments."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from agentcore import HIDDEN, Arguments, Effect, Tool, dumps
from chat.core.wording import worded
from chat.display import decimals, shapes
from chat.display.shapes import Schema

DEPTH = 4
ROWS = 100
FIELDS_IN_VIEW = 4
_INPUT_TYPES = {"email": "email", "uri": "url", "date": "date", "date-time": "datetime-local"}
_BOUNDS = {"minimum": "min", "maximum": "max", "maxLength": "maxlength"}


@dataclass(frozen=True)
class Options:
    pairs: Sequence[tuple[str, str]]
    """Each value, with its name."""
    complete: bool = True
    noun: str = ""
    """What is being chosen, for an argument that is only called `id`."""


@dataclass
class Field:
    name: str
    label: str
    control: str = "input"
    """`input`, `textarea`, `select`, `checkboxes`, `group` or `rows`."""
    help: str = ""
    required: bool = False
    error: str = ""
    value: Any = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    options: Sequence[tuple[str, str]] = ()
    children: list["Field"] = field(default_factory=list)
    blank_row: "Field | None" = None


def render(
    tool: Tool, values: Arguments, faults: Mapping[str, str], choices: Mapping[str, Options]
) -> str:
    builder = _Builder(dict(faults), choices, tool.is_secret)
    fields = builder.children("", tool.inputs, tool.hide_secrets(values), True)
    in_view = [each for each in fields if each.required or each.error or each.name in values]
    if not in_view or len(fields) <= FIELDS_IN_VIEW:
        in_view = fields[:FIELDS_IN_VIEW]
    in_view.sort(key=lambda each: not each.required)
    return render_to_string(
        "chat/form.html",
        {
            "tool": tool,
            "form_id": secrets.token_hex(4),
            "fields": in_view,
            "more": [each for each in fields if each not in in_view],
            "errors": [
                f"{path}: {text}" if path else text for path, text in builder.faults.items()
            ],
            "submit": _("Continue") if tool.effect is Effect.CONFIRM else tool.title,
        },
    )


@dataclass
class _Builder:
    faults: dict[str, str]
    """Those that no field has taken yet."""
    choices: Mapping[str, Options]
    is_secret: Callable[[str], bool]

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
        if options := self.choices.get(name) or _fixed_options(schema):
            self._offer(made, options, schema)
        elif kind == "object" and schema.get("properties") and shallow:
            made.control = "group"
            made.children = self.children(f"{name}.", schema, value, required)
        elif kind == "array" and (options := _fixed_options(items)):
            made.control, made.options = "checkboxes", options.pairs
            made.value = [_text(each) for each in value] if isinstance(value, list) else []
        elif kind == "array" and shallow:
            rows = value[:ROWS] if isinstance(value, list) and value else [None]
            made.control = "rows"
            made.children = [self._row(name, str(n), items, row) for n, row in enumerate(rows)]
            made.blank_row = self._row(name, "*", items, None)
        else:
            _make_input(made, kind, schema)
            if self.is_secret(key) and made.attributes.get("type") == "text":
                made.attributes |= {"type": "password", "autocomplete": "off"}
        return made

    def _row(self, name: str, index: str, schema: Schema, value: Any) -> Field:
        return self.field(f"{name}.{index}", _("Item"), schema, value, False)

    def _offer(self, made: Field, options: Options, schema: Schema) -> None:
        made.options = options.pairs
        if options.noun:
            made.label = options.noun if made.label == "ID" else made.label.removesuffix(" ID")
        if options.complete:
            made.control = "select"
            made.value = made.value or _text(schema.get("default"))
            if made.value and made.value not in dict(options.pairs):
                made.options = [(made.value, made.value), *options.pairs]


def _fixed_options(schema: Schema) -> Options | None:
    if shapes.kind(schema) == "boolean":
        return Options([("true", _("Yes")), ("false", _("No"))])
    values = [_text(value) for value in schema.get("enum", ()) if value not in (None, "")]
    # drf-spectacular writes each choice's name into the description: * `GB` - United Kingdom
    lines = (line.partition("` - ") for line in str(schema.get("description", "")).split("* `"))
    names = {value: worded(name.strip()) for value, _dash, name in lines if name}
    pairs = [(value, names.get(value, value)) for value in values]
    named = [(value, shapes.label(name) if name.islower() else name) for value, name in pairs]
    return Options(named) if named else None


def _make_input(made: Field, kind: str, schema: Schema) -> None:
    made.attributes = {html: schema[key] for key, html in _BOUNDS.items() if key in schema}
    if schema.get("default") is not None:
        made.attributes["placeholder"] = _text(schema["default"])
    if kind in ("integer", "number"):
        made.attributes |= {"type": "number", "step": 1 if kind == "integer" else "any"}
    elif kind in ("object", "array"):
        made.control, made.help = "textarea", " ".join([made.help, _("Write it as JSON.")]).strip()
    elif schema.get("maxLength", 0) > 300 and "format" not in schema:
        made.control = "textarea"
    else:
        made.attributes["type"] = _INPUT_TYPES.get(schema.get("format", ""), "text")
        if schema.get("format") == "decimal":
            made.attributes["inputmode"] = "decimal"
            made.value = decimals.shown(made.value)
        if schema.get("format") == "date-time":
            # Only the browser knows the visitor's time zone, so it fills this field in.
            made.attributes["data-instant"], made.value = made.value, ""


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dumps(value)
