"""Any JSON as a readable table or list, labelled from its schema."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from html import unescape
from itertools import accumulate, islice
from typing import Any

from django.utils.html import escape, format_html, format_html_join, strip_tags
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat.core import decimals, uploads
from chat.display import moments, shapes
from chat.display.markdown import local_link
from chat.display.references import Known
from chat.display.shapes import Schema

ROWS = 20
ROWS_IN_VIEW = 6
FACTS_IN_VIEW = 8
FACTS_OF_A_ROW = 3
COLUMNS = 4
CHARACTERS = 600
VALUES = 600
DEPTH = 6
NOTHING = SafeString("")


@dataclass
class Drawing:
    host: str = ""
    whole: bool = False
    """Leave nothing out, as an approval requires."""
    exact: bool = False
    """Reword nothing."""
    row_action: Callable[[dict[str, Any]], SafeString] = lambda row: NOTHING
    money: Collection[str] = ()
    """The names of the fields that are amounts."""
    known: Known = field(default_factory=Known)
    _drawn: int = 0

    def draw(self, data: Any, schema: Any = None) -> SafeString:
        schema = shapes.plain(schema)
        key = None if self.whole else shapes.rows_key(data)
        if key is None:
            return self._value(data, schema, "", 0)
        more = _muted(_("There are more.")) if shapes.has_more(data) else NOTHING
        rows = self._value(data[key], shapes.field(schema, key), "", 0)
        # A report says more than its rows: its period, say, or a total.
        about = {k: v for k, v in data.items() if k != key and k not in shapes.PAGING and v}
        return _join([self._facts(about, schema, "", 0), rows, more])

    def record(self, record: dict[str, Any], schema: Any) -> SafeString:
        """Without its name, which stands above it."""
        said = ("id", shapes.naming_key(record))
        rest = {key: value for key, value in record.items() if key not in said}
        return self._facts(rest, shapes.plain(schema), "", 0)

    def caption(self, value: str, row: dict[str, Any], schema: Schema) -> str:
        """For a row with no name: its id and its first few facts, as plain text."""
        facts = (
            unescape(strip_tags(self._scalar(each, shapes.field(schema, key), key)))
            for key, each in row.items()
            if (isinstance(each, str) and each not in ("", value) and "/" not in each)
            or self.known.name(key, each)
        )
        number = "#" + value.rstrip("/").rpartition("/")[2]
        return Truncator(" · ".join([number, *islice(facts, FACTS_OF_A_ROW)])).chars(90)

    def change(self, new: dict[str, Any], old: Mapping[str, Any], schema: Schema) -> SafeString:
        """A call's arguments: what it is about, and then each value beside the one it replaces."""
        subjects, rows = [], []
        for key, value in new.items():
            part, found = shapes.field(schema, key), self.known.at(key)
            drawn = self._value(value, part, key, 1)
            if found and found.reference.in_path and self.known.name(key, value):
                subjects.append(format_html('<p class="clerk-subject">{}</p>', drawn))
                continue
            before = old.get(key)
            if found and found.reference.row_key:
                before = self.known.ids(key, before)
            elif found and isinstance(before, list):
                before = [shapes.title_of(x) if isinstance(x, dict) else x for x in before]
            if key in old and (was := self._value(before, part, key, 1)) != drawn:
                drawn = format_html(
                    '<del>{}</del> <span role="img" aria-label="{}">→</span> <ins>{}</ins>',
                    *(was, _("becomes"), drawn),
                )
            label = found.reference.noun if found and key == "id" else key
            rows.append((_is_block(value) or _is_block(before), shapes.label(label, part), drawn))
        return _join([*subjects, _pairs(rows)])

    def _value(self, value: Any, schema: Schema, name: str, depth: int) -> SafeString:
        """`name` is the value's path, without the numbers of rows."""
        self._drawn += 1
        if not isinstance(value, dict | list):
            return self._scalar(value, schema, name)
        if not value:
            return _muted(_("None") if depth else _("Nothing to show."))
        if not self.whole and (depth > DEPTH or self._drawn > VALUES):
            return _muted("…")
        if isinstance(value, dict):
            return self._facts(value, schema, name, depth)
        shown = value if self.whole else value[:ROWS]
        rest = len(value) - len(shown)
        more = _muted(_("and %d more") % rest) if rest else NOTHING
        return _join([self._list(shown, shapes.plain(schema.get("items")), name, depth), more])

    def _facts(self, record: dict[str, Any], schema: Schema, name: str, depth: int) -> SafeString:
        heading = None if self.whole else shapes.naming_key(record)
        keys = list(record)
        if not self.whole:
            left_out = (heading, "id") if heading else ()
            keys = [k for k in keys if k not in left_out and record[k] not in (None, "", [], {})]
            keys = sorted(keys[: ROWS * 2], key=lambda key: self._rank(key, record[key]))
        facts = [
            (
                _is_block(record[key]),
                shapes.label(key, part := shapes.field(schema, key)),
                self._value(record[key], part, _inside(name, key), depth + 1),
            )
            for key in keys
        ]
        most = FACTS_OF_A_ROW if depth else FACTS_IN_VIEW
        most = len(facts) if self.whole or len(facts) <= most + 1 else most
        title = self._scalar(record[heading], {}, "") if heading else ""
        return _join(
            [
                format_html('<p class="clerk-title">{}</p>', title) if title else NOTHING,
                _pairs(facts[:most]),
                _folded(_("More details"), _pairs(facts[most:])),
            ]
        )

    def _rank(self, key: str, value: Any) -> tuple[bool, bool]:
        """What stays in view first: short values, and of those the amounts."""
        return _is_block(value), key not in self.money

    def _list(self, rows: list[Any], schema: Schema, name: str, depth: int) -> SafeString:
        if not self.exact and not any(isinstance(row, dict | list) for row in rows):
            return format_html_join(", ", "{}", zip(self._scalar(x, schema, name) for x in rows))
        if all(isinstance(row, dict) and row for row in rows):
            columns = list(dict.fromkeys(key for row in rows for key in row))
            if not self.whole and "id" in columns and all(map(shapes.naming_key, rows)):
                columns.remove("id")
            cells = (value for row in rows for value in row.values())
            if len(columns) <= COLUMNS and not any(map(_is_block, cells)):
                return self._table(rows, columns, schema, name, depth)
        items = [(self._value(x, schema, name, depth + 1), self._action(x, depth)) for x in rows]
        most = len(items) if self.whole else ROWS_IN_VIEW
        rest = _folded(_("and %d more") % len(items[most:]), _items(items[most:]))
        return _join([_items(items[:most]), rest])

    def _table(
        self, rows: list[Any], keys: list[str], schema: Schema, name: str, depth: int
    ) -> SafeString:
        parts = {key: shapes.field(schema, key) for key in keys}
        actions = [self._action(row, depth) for row in rows]

        def cells(row: dict[str, Any], action: SafeString) -> SafeString:
            drawn = [
                self._value(row.get(key), part, _inside(name, key), depth + 1)
                for key, part in parts.items()
            ]
            drawn += [action] if any(actions) else []
            return format_html_join("", "<td>{}</td>", ((cell,) for cell in drawn))

        labels = ((shapes.label(key, part),) for key, part in parts.items())
        return format_html(
            '<div class="clerk-wide"><table class="clerk-table">'
            "<thead><tr>{}{}</tr></thead><tbody>{}</tbody></table></div>",
            format_html_join("", '<th scope="col">{}</th>', labels),
            SafeString("<td></td>") if any(actions) else "",
            format_html_join("", "<tr>{}</tr>", zip(map(cells, rows, actions))),
        )

    def _action(self, row: Any, depth: int) -> SafeString:
        return self.row_action(row) if depth == 0 and isinstance(row, dict) else NOTHING

    def _scalar(self, value: Any, schema: Schema, name: str) -> SafeString:
        if value is None or value == "":
            return SafeString("—")
        if isinstance(value, bool):
            return escape(_("Yes") if value else _("No"))
        text = str(value)
        if self.exact:
            return escape(text)
        if title := self.known.name(name, value):
            # Two things may have one name, and whoever wrote a name may have meant to mislead.
            is_plain = title.startswith("#") or title == text or "/" in text
            number = "" if is_plain or not self.whole else f"#{text}"
            return (
                format_html('{} <span class="clerk-muted">{}</span>', title, number)
                if number
                else escape(title)
            )
        if uploads.is_file(schema):
            return escape(uploads.name_in(text) or text)
        if name.rpartition(".")[2] in self.money and (amount := decimals.money(text)):
            return format_html('<span class="clerk-amount">{}</span>', amount)
        if schema.get("format") in ("date", "date-time"):
            return escape(moments.shown(text) or self._cut(text))
        if schema.get("format") == "decimal" or isinstance(value, float):
            return escape(decimals.shown(self._cut(text)))
        if "enum" in schema and (choice := shapes.choice_names(schema).get(text)):
            return escape(choice)
        if "enum" in schema and text.islower():
            return escape(shapes.label(text))
        if not self.whole and (link := local_link(text, self.host)):
            return format_html('<a href="{}">{}</a>', link, Truncator(link).chars(60))
        return escape(self._cut(text))

    def _cut(self, text: str) -> str:
        return text if self.whole or len(text) <= CHARACTERS else text[:CHARACTERS] + "…"


def _inside(name: str, key: str) -> str:
    return f"{name}.{key}" if name else key


def _pairs(facts: list[tuple[bool, str, SafeString]]) -> SafeString:
    """Each is whether it needs the whole width, its label and its value."""
    rows = (("clerk-facts__wide" if is_wide else "", *rest) for is_wide, *rest in facts)
    drawn = format_html_join("", '<dt class="{0}">{1}</dt><dd class="{0}">{2}</dd>', rows)
    return format_html('<dl class="clerk-facts">{}</dl>', drawn) if facts else NOTHING


def _items(items: list[tuple[SafeString, SafeString]]) -> SafeString:
    drawn = format_html_join("", '<li><div class="clerk-grow">{}</div>{}</li>', items)
    return drawn and format_html('<ul class="clerk-list clerk-list--drawn">{}</ul>', drawn)


def _folded(summary: str, body: SafeString) -> SafeString:
    return body and format_html("<details><summary>{}</summary>{}</details>", summary, body)


def _is_block(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, dict | list) for each in value)
    return isinstance(value, dict) or (isinstance(value, str) and len(value) > 60)


def fitting(rows: list[Any]) -> list[Any]:
    """The first rows, as many as a drawing shows whole, and at least one."""
    totals = accumulate(map(_count, rows[:ROWS]))
    return rows[: max(sum(total < VALUES for total in totals), 1)]


def _count(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_count, inner))


def _muted(text: str) -> SafeString:
    return format_html('<p class="clerk-muted">{}</p>', text)


def _join(parts: Iterable[SafeString]) -> SafeString:
    return format_html_join("", "{}", zip(parts))
