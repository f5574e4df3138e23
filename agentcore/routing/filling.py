"""One tool's arguments, from the words and the scene."""

from typing import Any

from agentcore.routing import records, values, wording
from agentcore.routing.records import Record
from agentcore.routing.route import Scene, Shown, Step
from agentcore.routing.sources import Source, Sources
from agentcore.routing.wording import Said
from agentcore.schemas import types_of
from agentcore.tool import Arguments, Effect, Tool

IN_VIEW = 6
"""How many results back "it" and "the second one" reach."""


class Filling:
    def __init__(self, tool: Tool, said: Said, scene: Scene, sources: Sources) -> None:
        self._tool, self._said, self._sources = tool, said, sources
        self._shown = [
            (sources.tools[shown.tool], shown)
            for shown in scene.shown[:IN_VIEW]
            if shown.tool in sources.tools
        ]
        self._chosen: Record | None = None
        self._narrows = False
        self.lookup: Step | None = None
        self.is_assumed = False
        self.pointed = False
        """Whether the words themselves singled out a record."""
        self.arguments = values.shaped(tool, said, scene.today)
        self._add_ids()
        self.arguments |= values.counted(tool, said, {*self.arguments, *sources.of(tool)})
        words = self._keywords() if "keywords" in tool.hints else said.text
        if tool.text and said.narrows_down and self._shown and self._shown[0][0] is tool:
            more = " ".join(word for word in words.split() if not word.startswith("one"))
            words = f"{self._shown[0][1].arguments.get(tool.text, '')} {more}".strip()
        self.arguments |= self._words_for(tool, words)

    def _add_ids(self) -> None:
        tool, fields = self._tool, values.fields(self._tool)
        required = tool.schema.get("required", ())
        # A part is looked for last, inside the record that the others choose.
        for name, source in sorted(self._sources.of(tool).items(), key=lambda s: s[1].is_part):
            value: Any = None
            if name in self.arguments:
                continue
            if name not in required:
                value = self._part_to_show(name, source) if source.tool is tool else None
            elif source.is_part:
                value = self._part(source)
            elif "array" in types_of(fields[name]):
                value = self._several(source, fields[name].get("maxItems", 4))
            else:
                value = self._one(name, source, may_be_bare=self._takes_one_number())
            if value is not None:
                self.arguments[name] = value

    def _takes_one_number(self) -> bool:
        fields, required = values.fields(self._tool), self._tool.schema.get("required", ())
        return sum(values.is_numeric(fields.get(name, {})) for name in required) == 1

    def _one(self, key: str, source: Source, *, may_be_bare: bool = False) -> Any:
        said, listing = self._said, source.tool
        number = said.take_number_after({source.kind})
        # People know the number of an order, and the name of what they would search for.
        if not number and may_be_bare and not listing.text:
            number = said.take_number()
        if number and number.isdecimal():
            self.pointed = True
            return int(number)
        if record := self._on_screen(key, source.kind):
            self._chosen = record
            said.use(record.name | record.headings)
            return record.id
        words = self._keywords()
        in_view = next(
            (
                Step(tool, shown.arguments)
                for tool, shown in self._shown[:1]
                if tool.effect is Effect.READ and self._sources.kind(tool) == source.kind
                if records.rows(shown.data)
            ),
            None,
        )
        if in_view and (said.has_pronoun or not words):
            self.lookup = in_view
        elif not listing.schema.get("required"):
            is_a_search = self._sources.detail(listing) is self._tool
            if words and is_a_search and "keywords" not in listing.hints:
                words = said.text
            self.lookup = Step(listing, self._words_for(listing, words))
        return None

    def _on_screen(self, key: str, kind: str) -> Record | None:
        said, groups = self._said, self._groups(key, kind)
        lists = [found for found, is_list in groups if is_list]
        number = said.only_number or ""
        if groups and groups[0][1] and number.isdecimal() and 0 < int(number) <= len(lists[0]):
            said.use(said.unused)
            self.pointed = True
            return lists[0][int(number) - 1]
        if lists and len(placed := records.placed(lists[0], said)) == 1:
            said.use_ordinals()
            self.pointed = True
            return placed[0]
        names = set(said.names) - {heading for found, _ in groups for heading in _headings(found)}
        for found, _is_list in groups:
            best = records.named(found, names)
            # Of "Wool Scarf" and "Wool Scarf Gift Box", the first is the one that is said whole.
            best = [record for record in best if record.name <= said.unused] or best
            if len(best) == 1 and _is_called(best[0], names):
                self.pointed = bool(best[0].name & names)
                return best[0]
            if len(best) > 1 and names <= best[0].terms:
                return None
        if not groups or (names and not said.has_pronoun) or said.ordinals():
            return None
        current = [record for record in groups[0][0] if record.is_current] or groups[0][0]
        self.is_assumed = len(current) == 1 and not said.has_pronoun
        return current[0] if len(current) == 1 else None

    def _groups(self, key: str, kind: str) -> list[tuple[list[Record], bool]]:
        """The records of a kind in each result that has some, and whether it is a list of them."""
        groups = []
        for tool, shown in self._shown:
            is_own, aliases = self._sources.kind(tool) == kind, self._said.aliases
            found = records.own(shown, key, aliases) if is_own else []
            about = [
                Shown(tool.name, {}, {"id": shown.arguments[name]})
                for name, source in self._sources.of(tool).items()
                if source.kind == kind and isinstance(shown.arguments.get(name), int | str)
            ]
            if not is_own:
                found = records.own(about[0], "id", aliases) if about else []
                found = found or records.parts(shown, kind, aliases)
            if found:
                is_list = records.rows(shown.data) is not None
                groups.append((found, is_own and shown.is_visible and is_list))
        return groups

    def _several(self, source: Source, most: int) -> list[Any] | None:
        said = self._said
        names, groups = set(said.names), self._groups("id", source.kind)
        in_view = next((found for found, is_list in groups if is_list), [])
        meant = records.placed(in_view, said)
        for found, _is_list in groups:
            meant = meant or [
                each for each in found if each.name & names and _is_called(each, names)
            ]
        if not meant and (said.has_pronoun or not names):
            meant = in_view
        if len(meant) > 1:
            return [record.id for record in meant[:most]]
        self.lookup = Step(source.tool, self._words_for(source.tool, self._keywords()))
        return None

    def _part(self, source: Source) -> Any:
        """One of the parts of a record: a variant of a product, or a line of the cart."""
        said, holder = self._said, source.tool
        if (number := said.take_number_after({source.kind})) and number.isdecimal():
            self.pointed = True
            return int(number)
        given: Arguments = {}
        for name, of_holder in self._sources.of(holder).items():
            if name in holder.schema.get("required", ()):
                given[name] = self._one(name, of_holder)
                if given[name] is None:
                    return None
        found = self._parts_of(holder, given, source.kind)
        if found is None:
            self.lookup = Step(holder, given)
            return None
        best = self._narrowed(found)
        if not given and len(placed := records.placed(found, said)) == 1:
            said.use_ordinals()
            best = placed
        # An option that it does not come in is a reason to ask, and not to take the one on show.
        is_unmet = said.unused & said.aliases.values or said.take_number_after(_headings(found))
        if len(best) == 1 and not is_unmet and not (said.names and not self._is_meant(found)):
            return best[0].id
        self.lookup = Step(holder, given)
        return None

    def _is_meant(self, found: list[Record]) -> bool:
        """Whether words that were not understood leave no doubt about which part is meant."""
        return (self.pointed and (len(found) == 1 or self._narrows)) or (
            len(found) == 1 and self._said.has_pronoun
        )

    def _part_to_show(self, name: str, source: Source) -> Any:
        required = self._tool.schema.get("required", ())
        given = {key: value for key, value in self.arguments.items() if key in required}
        if len(given) < len(required):
            return None
        if (found := self._parts_of(self._tool, given, source.kind)) is None:
            field = self._tool.hints.get("from_row", {}).get(name)
            return self._chosen.row.get(field) if self._chosen else None
        best = self._narrowed(found)
        # A size that it does not come in is answered by showing those that it does.
        if self._said.only_number and len(found) > 1 and self._shown[0][0] is self._tool:
            self._said.use(self._said.unused)
            self.pointed = True
        if not best or len(best) == len(found):
            return None
        # One that has a flag against it, as when it is sold out, is shown only for want of another.
        return min(best, key=lambda each: any(value is False for value in each.row.values())).id

    def _parts_of(self, holder: Tool, given: Arguments, kind: str) -> list[Record] | None:
        for tool, shown in self._shown:
            is_same = tool is holder or (holder.card and tool.card == holder.card and not given)
            if is_same and all(str(shown.arguments.get(k)) == str(v) for k, v in given.items()):
                return records.parts(shown, kind, self._said.aliases)
        return None

    def _narrowed(self, found: list[Record]) -> list[Record]:
        """Those with the options that are said and, for the rest, most like the one on show."""
        said = self._said
        best = records.named(found, said.unused - _headings(found))
        self._narrows = bool(best)
        self.pointed |= bool(best)
        if best:
            said.use({term for each in best for term in each.terms} | _headings(found))
        best = best or found
        current = next((record for record in found if record.is_current), None)
        if current in best:
            return [current] if current else best
        return (records.named(best, set(current.terms)) if current else None) or best

    def _keywords(self) -> str:
        emails = [match[0] for match in wording.EMAIL.finditer(self._said.text)]
        return " ".join(emails or self._said.names.values())

    def _words_for(self, tool: Tool, words: str) -> Arguments:
        name = _search_argument(tool)
        most = values.fields(tool).get(name, {}).get("maxLength")
        return {name: words[:most]} if name and words else {}


def _search_argument(tool: Tool) -> str:
    return str(tool.hints.get("keywords") or tool.text or "")


def _is_called(record: Record, names: set[str]) -> bool:
    return names <= record.terms or 2 * len(record.name & names) >= max(len(record.name), 1)


def _headings(found: list[Record]) -> set[str]:
    return {heading for record in found for heading in record.headings}
