"""Which product of the shop a listing is, where the file gives no handles.

An id from the old shop decides first, then a SKU, then the name. None is trusted alone: another
shop's file uses the same ids, and one file may use a SKU or a name twice.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256

from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop.sales.importing.columns import Columns, Format
from shop.sales.importing.listings import Listing
from shop.sales.importing.report import Report
from shop.sales.importing.scratch import Record, Scratch
from shop.sales.models import Product, Variant

_BY_ID = "id:"


@dataclass
class _Known:
    """A product that the shop has."""

    handle: str
    name: str
    source: str
    source_sku: str
    description: str
    skus: list[str] = field(default_factory=list)


class _Candidates:
    """The products that some listings might be."""

    def __init__(self, listings: list[Listing], sources: Iterable[str], skus: set[str]) -> None:
        handles = [_slug(each.name) for each in listings]
        parents = [each.parent for each in listings if each.parent]
        names = [name for each in listings for name in each.parent_names]
        as_parents = Q(source_sku__in=parents) | Q(name__in=names)
        ids = {
            *Product.objects.filter(as_parents).values_list("pk", flat=True),
            *Product.objects.filter(source__in=sources).values_list("pk", flat=True),
            *Product.objects.filter(handle__in=handles).values_list("pk", flat=True),
            *Variant.objects.filter(sku__in=skus).values_list("product", flat=True),
        }
        rows = Product.objects.filter(pk__in=ids).order_by("pk")
        columns = ("pk", "handle", "name", "source", "source_sku", "description")
        known = {pk: _Known(*row) for pk, *row in rows.values_list(*columns)}
        self.by_handle = {each.handle: each for each in known.values()}
        self.by_source: dict[str, list[_Known]] = defaultdict(list)
        self.by_sku: dict[str, list[_Known]] = defaultdict(list)
        for each in known.values():
            self.by_source[each.source].append(each)
        variants = Variant.objects.filter(product__in=known).exclude(sku="")
        for pk, sku in variants.values_list("product", "sku"):
            known[pk].skus.append(sku)
            self.by_sku[sku].append(known[pk])


class Matcher:
    def __init__(self, scratch: Scratch, columns: Columns, report: Report) -> None:
        self._scratch = scratch
        self._columns = columns
        self._report = report

    def learn(self, record: Record) -> None:
        """See each row of the file, before any listing is matched."""
        if "handle" in record.cells:
            self._scratch.tally(record.parent or "")
        elif "sku" in record.cells:
            self._scratch.tally(f"sku:{' '.join(record.cells['sku'].split())}")

    def give_handles(self, listings: list[Listing]) -> Iterator[Listing]:
        """Each listing, with the handle of the product that it updates, or with a free one."""
        sources = {each.row: self._source(each) for each in listings if not each.handle}
        if sources:
            unknown = [each for each in listings if not each.handle]
            skus = {sku for each in unknown for sku in self._telling_skus(each)}
            shop = _Candidates(unknown, list(sources.values()), skus)
        for listing in listings:
            if not listing.handle and listing.name:
                source = sources[listing.row]
                known = self._find(listing, source, shop)
                listing.handle = known.handle if known else self._free_handle(listing, shop)
                if listing.foreign_id or not (known and known.source.startswith(_BY_ID)):
                    listing.fields["source"] = source
                self._scratch.tally(f"handle:{listing.handle}")
            elif listing.parent:
                listing.handle = self._find_parent(listing, sources[listing.row], shop)
            elif not listing.handle:
                listing.handle = self._find_unnamed(listing, sources[listing.row], shop)
            if listing.handle:
                yield listing

    def _source(self, listing: Listing) -> str:
        if listing.foreign_id:
            return f"{_BY_ID}{listing.foreign_id}"[:64]
        key = f"like:{listing.name.casefold()}\n{min(listing.skus, default='')}"
        return sha256(f"{key}\n{self._scratch.tally(key)}".encode()).hexdigest()[:32]

    def _telling_skus(self, listing: Listing) -> list[str]:
        return [sku for sku in listing.skus if self._scratch.times(f"sku:{sku}") == 1]

    def _is_claimed(self, handle: str) -> bool:
        return self._scratch.times(f"handle:{handle}") > 0

    def _find(self, listing: Listing, source: str, shop: _Candidates) -> _Known | None:
        def same_name(known: _Known) -> bool:
            return known.name.casefold() == listing.name.casefold()

        def same_sku(known: _Known) -> bool:
            return not set(known.skus).isdisjoint(listing.skus)

        def other_id(known: _Known) -> bool:
            return bool(listing.foreign_id) and known.source.startswith(_BY_ID)

        for known in shop.by_source[source]:
            text = listing.fields.get("description")
            same_text = text and known.description.startswith(text)
            alike = not listing.foreign_id or same_name(known) or same_sku(known) or same_text
            if alike and not self._is_claimed(known.handle):
                return known

        # With no option columns, several rows may each update one variant of a product.
        partial = all(item.options is None for item in listing.items)
        for sku in self._telling_skus(listing):
            owners = {known.handle: known for known in shop.by_sku[sku]}
            for known in owners.values():
                fits = same_name(known) or (len(owners) == 1 and not other_id(known))
                if fits and (not self._is_claimed(known.handle) or (partial and same_name(known))):
                    return known

        is_flat = self._columns.format != Format.WOOCOMMERCE
        named = shop.by_handle.get(_slug(listing.name))
        if named and same_name(named) and not (other_id(named) or self._is_claimed(named.handle)):
            elsewhere = any(self._scratch.times(f"sku:{sku}") for sku in named.skus)
            # In a flat file, rows with options and one name are one product, whatever their SKUs.
            adds = is_flat and all(item.options for item in listing.items)
            if same_sku(named) or not (elsewhere or (named.skus and listing.skus and not adds)):
                return named
        if listing.foreign_id and shop.by_source[source]:
            message = _("An earlier import had this id for another product, so this one is new.")
            self._report.notes.add(message, listing.row, self._columns.header("id"))
        return None

    def _find_parent(self, listing: Listing, source: str, shop: _Candidates) -> str:
        """The product of variations that come without their parent's row."""
        names = listing.parent_names

        def agrees(known: _Known) -> bool:
            # The handle still tells the name of a product that has since been renamed.
            return len(names) < 2 or any(
                known.name == name or known.handle.startswith(_slug(name)) for name in names
            )

        def is_another(known: _Known) -> bool:
            return bool(known.source.startswith(_BY_ID) if listing.foreign_id else known.source_sku)

        every = shop.by_handle.values()
        for found in (
            [known for known in every if known.source_sku == listing.parent],
            [known for sku in self._telling_skus(listing) for known in shop.by_sku[sku]],
            [known for known in shop.by_source[source] if listing.foreign_id and agrees(known)],
            *([k for k in every if k.name == name and not is_another(k)] for name in names),
        ):
            if len(handles := {known.handle for known in found}) == 1:
                return handles.pop()
        self._report.skipped.add(listing.skipped_as(), listing.row)
        return ""

    def _find_unnamed(self, listing: Listing, source: str, shop: _Candidates) -> str:
        """A row with no name, such as one of a price list, can only update."""
        key, found = "id", shop.by_source[source] if listing.foreign_id else []
        if len(found) != 1 and listing.skus:
            key, found = "sku", shop.by_sku[listing.skus[0]]
        if key == "sku" and not self._telling_skus(listing):
            message = _("The file has this SKU more than once. Add each product's name or handle.")
        elif len(found) == 1:
            return found[0].handle
        elif found:
            message = _("The shop has this more than once. Add the product's handle and options.")
        else:
            key = "name" if "name" in self._columns else key
            message = _("The shop has no such product, and a new one needs a name.")
        if listing.excuse:
            self._report.skipped.add(listing.skipped_as(), listing.row)
        else:
            self._report.faults.add(message, listing.row, self._columns.header(key))
        return ""

    def _free_handle(self, listing: Listing, shop: _Candidates) -> str:
        handle = stem = _slug(listing.name)
        taken = handle in shop.by_handle
        while taken or self._is_claimed(handle):
            handle = f"{stem}-{self._scratch.tally(f'stem:{stem}') + 1}"
            taken = Product.objects.filter(handle=handle).exists()
        return handle


def _slug(name: str) -> str:
    # As WordPress makes them: without accents, but in the name's own script.
    latin, whole = slugify(name), slugify(name, allow_unicode=True)
    return (latin if len(latin) == len(whole) else whole)[:240] or "product"
