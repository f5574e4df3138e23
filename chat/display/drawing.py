"""Any JSON as a readable table or list, labelled from its schema."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.utils import formats, timezone
from django.utils.dateparse import parse_date, parse_datetime
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat.display import decimals, shapes
from chat.display.markdown import local_link
from chat.display.shapes import Schema

ROWS = 20
COLUMNS = 4
CHARACTERS = 600
VALUES = 600
DEPTH = 6
NOTHING = SafeString("")


@dataclass
class Drawing:
    host: str = ""
    whole: bool = False
    """Leave nothing out and reword nothing, as an approval requires."""
    row_action: Callable[[dict[str, Any]], SafeString] = lambda row: NOTHING
    _drawn: int = 0

    def draw(self, data: Any, schema: Any = None) -> SafeString:
        schema = shapes.plain(schema)
        key = None if self.whole else shapes.rows_key(data)
        if key is None:
            return self._value(data, schema, 0)
        more = _muted(_("There are more.")) if shapes.has_more(data) else NOTHING
        return _join([self._value(data[key], shapes.field(schema, key), 0), more])

    def _value(self, value: Any, schema: Schema, depth: int) -> SafeString:
        self._drawn += 1
        if not isinstance(value, dict | list):
            return self._scalar(value, schema)
        if not value:
            return _muted(_("None") if depth else _("Nothing to show."))
        if not self.whole and (depth > DEPTH or self._drawn > VALUES):
            return _muted("…")
        if isinstance(value, dict):
            return self._facts(value, schema, depth)
        shown = value if self.whole else value[:ROWS]
        rest = len(value) - len(shown)
        more = _muted(_("and %d more") % rest) if rest else NOTHING
        return _join([self._list(shown, shapes.plain(schema.get("items")), depth), more])

    def _facts(self, record: dict[str, Any], schema: Schema, depth: int) -> SafeString:
        heading = None if self.whole else shapes.naming_key(record)
        facts = [
            (key, value, shapes.field(schema, key))
            for key, value in record.items()
            if self.whole or (key != heading and value not in (None, "", [], {}))
        ]
        items = (
            (
                "clerk-facts__wide" if _is_block(value) else "",
                shapes.label(key, part),
                self._value(value, part, depth + 1),
            )
            for key, value, part in (facts if self.whole else facts[: ROWS * 2])
        )
        title = self._scalar(record[heading], {}) if heading else ""
        return format_html(
            '{}<dl class="clerk-facts">{}</dl>',
            format_html('<p class="clerk-title">{}</p>', title) if title else "",
            format_html_join("", '<dt class="{0}">{1}</dt><dd class="{0}">{2}</dd>', items),
        )

    def _list(self, rows: list[Any], schema: Schema, depth: int) -> SafeString:
        if not self.whole and not any(isinstance(row, dict | list) for row in rows):
            return format_html_join(", ", "{}", ((self._scalar(row, schema),) for row in rows))
        if all(isinstance(row, dict) and row for row in rows):
            columns = list(dict.fromkeys(key for row in rows for key in row))
            cells = (value for row in rows for value in row.values())
            if len(columns) <= COLUMNS and not any(map(_is_block, cells)):
                return self._table(rows, columns, schema, depth)
        items = ((self._value(row, schema, depth + 1), self._action(row, depth)) for row in rows)
        return format_html(
            '<ul class="clerk-list clerk-list--drawn">{}</ul>',
            format_html_join("", "<li>{}{}</li>", items),
        )

    def _table(self, rows: list[Any], keys: list[str], schema: Schema, depth: int) -> SafeString:
        parts = {key: shapes.field(schema, key) for key in keys}
        actions = [self._action(row, depth) for row in rows]

        def cells(row: dict[str, Any], action: SafeString) -> SafeString:
            drawn = [self._value(row.get(key), part, depth + 1) for key, part in parts.items()]
            drawn += [action] if any(actions) else []
            return format_html_join("", "<td>{}</td>", ((cell,) for cell in drawn))

        labels = ((shapes.label(key, part),) for key, part in parts.items())
        return format_html(
            '<table class="clerk-table"><thead><tr>{}{}</tr></thead><tbody>{}</tbody></table>',
            format_html_join("", '<th scope="col">{}</th>', labels),
            SafeString("<td></td>") if any(actions) else "",
            format_html_join("", "<tr>{}</tr>", zip(map(cells, rows, actions))),
        )

    def _action(self, row: Any, depth: int) -> SafeString:
        return self.row_action(row) if depth == 0 and isinstance(row, dict) else NOTHING

    def _scalar(self, value: Any, schema: Schema) -> SafeString:
        if value is None or value == "":
            return SafeString("—")
        if isinstance(value, bool):
            return escape(_("Yes") if value else _("No"))
        text = str(value)
        if self.whole:
            return escape(text)
        if schema.get("format") in ("date", "date-time"):
            return escape(_moment(text))
        if schema.get("format") == "decimal" or isinstance(value, float):
            return escape(decimals.shown(text[:CHARACTERS]))
        if "enum" in schema and text.islower():
            return escape(shapes.label(text))
        if link := local_link(text, self.host):
            return format_html('<a href="{}">{}</a>', link, Truncator(link).chars(60))
        return escape(text if len(text) <= CHARACTERS else text[:CHARACTERS] + "…")


def _is_block(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, dict | list) for each in value)
    return isinstance(value, dict) or (isinstance(value, str) and len(value) > 60)


def _moment(text: str) -> str:
    try:
        if day := parse_date(text):
            return formats.date_format(day)
        if moment := parse_datetime(text):
            local = timezone.localtime(moment) if timezone.is_aware(moment) else moment
            return formats.date_format(local, "DATETIME_FORMAT")
    except (ValueError, OverflowError):
        pass
    return text[:CHARACTERS]


def _muted(text: str) -> SafeString:
    return format_html('<p class="clerk-muted">{}</p>', text)


def _join(parts: Iterable[SafeString]) -> SafeString:
    return format_html_join("", "{}", zip(parts))
