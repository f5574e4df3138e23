"""Starting and ending timed sales. `price_at` applies them, so no job need run on the hour."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.money import Money
from shop.sales import index, inventory
from shop.sales.models import Category, Markdown, Product, TimedSale, Variant, price_at

EXAMPLES = 8


@dataclass(frozen=True)
class Scope:
    """What a sale covers."""

    everything: bool = False
    categories: Sequence[Category] = ()
    products: Sequence[Product] = ()

    @classmethod
    def of(cls, sale: TimedSale) -> "Scope":
        return cls(sale.everything, list(sale.categories.all()), list(sale.products.all()))

    def covered(self) -> QuerySet[Product]:
        products = Product.objects.all()
        if self.everything:
            return products
        inside = inventory.within(products, [each.pk for each in self.categories])
        return inside | products.filter(pk__in=[each.pk for each in self.products])


@dataclass(frozen=True)
class NewPrice:
    name: str
    old: Money
    new: Money


@dataclass
class Effect:
    """What a sale does when it starts, to the variants that shoppers can see."""

    products: int = 0
    variants: int = 0
    #: Further variants, which cost as little already.
    unchanged: int = 0
    #: One for each of the first products.
    examples: list[NewPrice] = field(default_factory=list)


def check(sale: TimedSale, scope: Scope, *, is_new: bool = True) -> None:
    if not (scope.everything or scope.categories or scope.products):
        message = _("Say what is on sale: categories, products, or everything.")
        raise Invalid("required", message, field="categories")
    if scope.everything and (scope.categories or scope.products):
        message = _("Choose either everything, or some categories and products.")
        raise Invalid("invalid", message, field="everything")
    if is_new and sale.status == TimedSale.Status.ENDED:
        message = _("This end has passed, so the sale would never start. Move it, or clear it.")
        raise Invalid("sale_over", message, field="ends")
    if sale.ends and sale.ends <= sale.starts and sale.status != TimedSale.Status.ENDED:
        raise Invalid("sale_ends_early", _("A sale must end after it starts."), field="ends")


def effect(sale: TimedSale, scope: Scope) -> Effect:
    moment, markdown = max(sale.starts, timezone.now()), sale.markdown
    variants = Variant.objects.filter(
        is_active=True, product__in=scope.covered().filter(status=Product.Status.ACTIVE)
    )
    rows = variants.order_by("product_id", "position", "pk").values_list(
        *("product", "product__name", "product__markdowns"),
        *("regular_price", "sale_price", "sale_starts", "sale_ends"),
    )
    found, last = Effect(), None
    for product, name, markdowns, regular, own, starts, ends in rows.iterator():
        old = price_at(moment, regular, own, starts, ends, _without(sale.pk, markdowns))
        if (new := markdown.off(regular)) >= old:
            found.unchanged += 1
            continue
        found.variants += 1
        if product != last:
            found.products, last = found.products + 1, product
            if len(found.examples) < EXAMPLES:
                found.examples.append(NewPrice(name, old, new))
    return found


@transaction.atomic
def create(sale: TimedSale, scope: Scope) -> TimedSale:
    check(sale, scope)
    sale.save()
    sale.categories.set(scope.categories)
    sale.products.set(scope.products)
    reprice(sale)
    return sale


@transaction.atomic
def end(pk: int) -> TimedSale:
    """End it now, or call it off. Other sales, and variants' own sale prices, go on."""
    sale = inventory.find(TimedSale, pk, lock=True)
    if sale.status != TimedSale.Status.ENDED:
        sale.ends = timezone.now()
        sale.save(update_fields=["ends"])
        reprice(sale)
    return sale


def describe_end(sale: TimedSale) -> list[str]:
    names = {"offer": sale.offer, "covers": Truncator(", ".join(sale.covers)).chars(200)}
    return [
        _("No more %(offer)s: %(covers)s.") % names,
        _("Other sales, and variants’ own sale prices, go on."),
    ]


def reprice(sale: TimedSale) -> None:
    """Call after a sale is saved, for the products that it covers and those that it did."""
    marked = Product.objects.filter(markdowns__isnull=False).values_list("pk", "markdowns")
    before = [pk for pk, had in marked.iterator() if _without(sale.pk, had) != _read(had)]
    index.refresh_soon([*before, *Scope.of(sale).covered().values_list("pk", flat=True)])


def _without(sale: int | None, markdowns: Collection[Sequence[object]] | None) -> list[Markdown]:
    return [each for each in _read(markdowns) if each.sale != sale]


def _read(markdowns: Collection[Sequence[object]] | None) -> list[Markdown]:
    return [*map(Markdown._make, markdowns or ())]
