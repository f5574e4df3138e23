"""A file of redirects, as Shopify and WordPress's plugins export them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.core.errors import Invalid
from shop.core.sheets import Row, Sheet
from shop.imports.importer import Importer, Outcome, Record
from shop.redirects import addresses, services
from shop.redirects.addresses import Address
from shop.redirects.models import Redirect

#: Each takes a few queries.
MOST_LOOKED_UP = 2000


class Redirects(Importer):
    name = "redirects"
    title = gettext_lazy("Redirects")
    intro = gettext_lazy(
        "A file with the columns “Redirect from” and “Redirect to”, such as Shopify's export of "
        "URL redirects."
    )
    shown_at = "admin:redirects_redirect_changelist"
    columns = {
        "source": "Redirect from, From, Source, Source URL, Path, Old URL, Origin",
        "target": "Redirect to, To, Target, Target URL, Destination, New URL",
        "regex": "Regex",
    }
    required = ["source", "target"]

    def read(self, sheet: Sheet) -> Iterator[Record]:
        targets: dict[str, str] = {}
        numbers: dict[str, int] = {}
        for row in sheet:
            if not (pair := self._read(row)):
                continue
            source, target = pair
            first = numbers.setdefault(source, row.number)
            if targets.setdefault(source, target) != target:
                row.fault("source", _("Row %d sends this address elsewhere. Keep one.") % first)
        every = dict(Redirect.objects.values_list("source", "target")) | targets
        distinct = dict.fromkeys(targets.values())
        looked_up = islice(distinct, MOST_LOOKED_UP)
        missing = {each for each in looked_up if not services.leads_somewhere(each, every.get)}
        if len(distinct) > MOST_LOOKED_UP:
            message = _("Only the first %d new addresses were checked for a page.")
            self.notes.add(message % MOST_LOOKED_UP)
        column = sheet.columns.header("target")
        for source, target in targets.items():
            if target in missing:
                self.notes.add(_("There is no page at %s yet.") % target, numbers[source], column)
            try:
                services.check_chain(source, target, every.get)
            except Invalid as loop:
                sheet.faults.add(loop.message, numbers[source], column)
            yield {"source": source, "target": target}

    def apply(self, records: list[Record], *, write: bool) -> Counter[Outcome]:
        rows = Redirect.objects.filter(source__in=[each["source"] for each in records])
        known = dict(rows.values_list("source", "target"))
        differing = [each for each in records if known.get(each["source"]) != each["target"]]
        if write:
            Redirect.objects.bulk_create(
                [Redirect(**each) for each in differing],
                update_conflicts=True,
                unique_fields=["source"],
                update_fields=["target", "is_automatic"],
            )
        new = len(records) - len(known)
        return Counter[Outcome](
            {
                "new": new,
                "changed": len(differing) - new,
                "unchanged": len(records) - len(differing),
            }
        )

    def _read(self, row: Row) -> tuple[str, str] | None:
        if row.flag("regex") or "*" in row["source"]:
            self.skip(row, "source", _("Patterns are not read. Give each address a row."))
            return None
        try:
            source = addresses.source(row["source"])
            target = addresses.target(row["target"], row["source"])
        except Invalid as refusal:
            if refusal.code == "home_page":
                self.skip(row, "source", refusal.message)
            else:
                row.fault(refusal.field or "", refusal.message)
            return None
        new = Address.of(target)
        if new.site:
            row.note("target", _("It leads to another site: %s") % new.site)
        elif new.key == source:
            self.skip(row, "target", _("Both are the same address."))
            return None
        return source, target
