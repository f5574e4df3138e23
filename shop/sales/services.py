"""Changes to the catalogue. Each checks its rules and keeps the index in step."""

import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import IntegrityError, transaction
from django.db.models import Max, Model
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.sales import barcodes, descriptions, index, options, stock
from shop.sales.categories import Tree
from shop.sales.inventory import find
from shop.sales.models import Category, Picture, Product, TaxClass, Variant, is_address_of

#: Values by the name of a model's field.
Changes = Mapping[str, Any]


@transaction.atomic
def create_product(
    fields: Changes, variants: Sequence[Changes], picture_links: Sequence[str] = ()
) -> Product:
    """`fields` may hold `categories`, and a variant's may hold `stock` and `image`."""
    product = Product()
    _write_product(product, fields)
    made = [_assign(Variant(product=product, position=at), v) for at, v in enumerate(variants)]
    for variant in made:
        # As in an import, a product from another shop may bring a sale that has lapsed.
        check_variant(variant, {"compare_at_price"})
    fit_together(made)
    pictures = Picture.objects.bulk_create(
        Picture(product=product, link=link, position=at) for at, link in enumerate(picture_links)
    )
    for variant, given in zip(made, variants, strict=True):
        variant.picture = _picture_at(given.get("image", ""), product, pictures)
    Variant.objects.bulk_create(made)
    stock.count({v.pk: given.get("stock") for v, given in zip(made, variants, strict=True)})
    index.refresh([product.pk])
    return product


@transaction.atomic
def change_product(pk: int, changes: Changes) -> Product:
    product = lock_product(pk)
    _write_product(product, changes)
    index.refresh([pk])
    return product


@transaction.atomic
def set_status(ids: Iterable[int], status: Product.Status) -> None:
    ids = list(ids)
    for start in range(0, len(ids), index.BATCH):
        Product.objects.filter(pk__in=ids[start : start + index.BATCH]).update(status=status)
    index.refresh_soon(ids)


@transaction.atomic
def fill_in(ids: Sequence[int], values: Mapping[str, str]) -> None:
    """Give these products each value, where they have none."""
    for start in range(0, len(ids), index.BATCH):
        batch = Product.objects.filter(pk__in=ids[start : start + index.BATCH])
        for name, value in values.items():
            batch.filter(**{name: ""}).update(**{name: value})
    index.refresh_soon(ids)


@transaction.atomic
def add_variant(product_id: int, fields: Changes) -> Variant:
    product = lock_product(product_id)
    last = product.variants.aggregate(last=Max("position"))["last"] or 0
    return _write_variant(Variant(product=product, position=last + 1), fields)


@transaction.atomic
def change_variant(pk: int, changes: Changes) -> Variant:
    lock_product(find(Variant, pk).product_id)
    return _write_variant(find(Variant, pk), changes)


@transaction.atomic
def arrange_picture(
    product_id: int, image: str, place: int | None = None, shows: str | None = None
) -> None:
    """Put the picture with this address in a place, counted from 1, or say what it shows."""
    product = lock_product(product_id)
    pictures = list(product.pictures.all())
    picture = _picture_at(image, product, pictures)
    assert picture
    if place is not None:
        pictures.remove(picture)
        pictures.insert(max(0, place - 1), picture)
        for position, each in enumerate(pictures):
            each.position = position
        Picture.objects.bulk_update(pictures, ["position"])
    if shows is not None:
        tie_picture(picture, shows)
    index.refresh([product_id])


def tie_picture(picture: Picture, shows: str) -> None:
    """Give a picture to just the variants with a value, as "Red" or "Colour: Red"."""
    variants = stock.lock(picture.product.variants.values_list("pk", flat=True))
    wanted = " ".join(shows.casefold().split())
    tied = [
        pk
        for pk, variant in variants.items()
        if any(wanted in (x, f"{name}: {x}") for name, x in options.identity(variant.options))
    ]
    if wanted and not tied:
        message = _("No variant has “%s”, so no picture can show it.") % shows
        raise Invalid("unknown_value", message, field="shows")
    Variant.objects.filter(picture=picture).update(picture=None)
    Variant.objects.filter(pk__in=tied).update(picture=picture)


def count_stock(variant_id: int, level: int | None, note: str = "") -> None:
    stock.count({find(Variant, variant_id).pk: level}, note)


def lock_product(pk: int) -> Product:
    """Edits of one product take turns, so that each is checked against the one before."""
    return find(Product, pk, lock=True)


def store_product(product: Product) -> None:
    """Save a product's own row. The caller refreshes the index, once all is written."""
    if not Product.objects.filter(pk=product.pk, description=product.description).exists():
        descriptions.check(product.description)
        product.description = descriptions.from_typed(product.description)
    product.handle = as_handle(product.handle) or _free_slug(Product, "handle", product.name)
    _save_unique(product, "handle")


def as_handle(text: str) -> str:
    """As an import reads it, so that an exported product is found again."""
    return unicodedata.normalize("NFC", text).lower()


def store_variant(variant: Variant) -> None:
    """Save a variant, but never its stock: the copy in memory may be from before a sale."""
    if variant.pk is None:
        variant.stock = None
        variant.save()
    else:
        names = {field.name for field in Variant._meta.concrete_fields} - {"id", "stock"}
        variant.save(update_fields=names)


def check_variant(variant: Variant, changed: Container[str]) -> None:
    """A price among the `changed` fields must have an effect. One that has lapsed may stay."""
    variant.options = options.clean(variant.options)
    variant.barcode = barcodes.clean(variant.barcode)
    starts, ends = variant.sale_starts, variant.sale_ends
    if variant.sale_price is not None and variant.sale_price >= variant.regular_price:
        message = _("A sale price must be below the regular price. Lower it, or clear it.")
        raise Invalid("sale_not_lower", message, field="sale_price")
    if starts and ends and ends <= starts:
        raise Invalid("sale_ends_early", _("A sale must end after it starts."), field="sale_ends")
    if "sale_price" in changed and variant.sale_price is not None and is_over(ends):
        message = _("This end has passed, so the sale would never start. Move it, or clear it.")
        raise Invalid("sale_over", message, field="sale_ends")
    compare_at = variant.compare_at_price
    if "compare_at_price" in changed and compare_at and compare_at <= variant.regular_price:
        message = _("A compare-at price must be above the regular price. Raise it, or clear it.")
        raise Invalid("compare_at_not_higher", message, field="compare_at_price")


def is_over(sale_ends: datetime | None) -> bool:
    return sale_ends is not None and sale_ends <= timezone.now()


def fit_together(variants: Sequence[Variant], stored: Iterable[Variant] = ()) -> None:
    """A buyer must be able to tell the variants on sale apart.

    Those whose options differ from the `stored` ones take the others' spelling.
    """
    on_sale = [each for each in variants if each.is_active]
    if len({options.identity(each.options) for each in on_sale}) < len(on_sale):
        message = _("Two variants have the same options. Make them differ.")
        raise Invalid("variants_alike", message, field="options")
    before = {each.pk: options.identity(each.options) for each in stored if each.is_active}
    settled: list[Variant] = []
    fresh: list[Variant] = []
    for each in on_sale:
        (settled if before.get(each.pk) == options.identity(each.options) else fresh).append(each)
    spelt = list(options.spelt_alike(each.options for each in (*settled, *fresh)))
    for each, pairs in zip(fresh, spelt[len(settled) :], strict=True):
        each.options = pairs


@transaction.atomic
def save_category(category: Category) -> Category:
    check_parent(category, category.parent)
    category.slug = category.slug or _free_slug(Category, "slug", category.name)
    _save_unique(category, "slug")
    index.refresh_soon(products_in([category.pk]))
    return category


@transaction.atomic
def change_category(pk: int, changes: Changes) -> Category:
    category = find(Category, pk)
    for name, value in changes.items():
        setattr(category, name, value)
    return save_category(category)


@transaction.atomic
def delete_categories(ids: Sequence[int]) -> None:
    """Their products stay on sale."""
    products = products_in(ids)
    Category.objects.filter(pk__in=ids).delete()
    index.refresh_soon(products)


@transaction.atomic
def check_parent(category: Category, parent: Category | None) -> None:
    if parent is None:
        return
    # Two moves at once could each pass alone, and make a circle together.
    list(Category.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    if category in Tree().path(parent):
        message = _("A category cannot lie inside itself. Choose another parent.")
        raise Invalid("category_cycle", message, field="parent")


def products_in(category_ids: Iterable[int]) -> list[int]:
    """Drafts and the products of descendants included."""
    links = Product.categories.through.objects
    within = links.filter(category__in=Tree().with_descendants(category_ids))
    return list(within.values_list("product", flat=True))


def _write_product(product: Product, changes: Changes) -> None:
    for name, value in changes.items():
        if name != "categories":
            setattr(product, name, value)
    if "tax_class" in changes:
        product.tax_class = _listed_tax_class(changes["tax_class"])
    store_product(product)
    if "categories" in changes:
        product.categories.set(changes["categories"])


def _listed_tax_class(text: str) -> str:
    try:
        return TaxClass.resolve(text)
    except ValidationError as unknown:
        raise Invalid("unknown_tax_class", unknown.message, field="tax_class") from None


def _write_variant(variant: Variant, changes: Changes) -> Variant:
    changes = dict(changes)
    if variant.pk and "backorders" in changes:
        level = stock.lock([variant.pk])[variant.pk].stock
        stock.check_level(level, changes["backorders"], "backorders")
    if "image" in changes:
        pictures = list(variant.product.pictures.all())
        variant.picture = _picture_at(changes.pop("image"), variant.product, pictures)
    changed = {name for name, value in changes.items() if getattr(variant, name) != value}
    check_variant(_assign(variant, changes), changed)
    stored = list(variant.product.variants.all())
    fit_together([variant, *(each for each in stored if each.pk != variant.pk)], stored)
    store_variant(variant)
    if "stock" in changes:
        stock.count({variant.pk: changes["stock"]})
        variant.stock = changes["stock"]
    index.refresh([variant.product_id])
    return variant


def _picture_at(url: str, product: Product, pictures: list[Picture]) -> Picture | None:
    """The product's picture that has this address. A new link joins its `pictures`."""
    if not url:
        return None
    for each in pictures:
        if url == each.link or is_address_of(url, each.sized) or is_address_of(url, each.file.name):
            return each
    try:
        URLValidator(schemes=["http", "https"])(url)
    except ValidationError:
        message = _("Give a web link, or the address of one of the product's pictures.")
        raise Invalid("bad_image", message, field="image") from None
    end = max((each.position + 1 for each in pictures), default=0)
    pictures.append(product.pictures.create(link=url, position=end))
    return pictures[-1]


def _assign(variant: Variant, changes: Changes) -> Variant:
    # A new sale must not inherit the dates of one that is over or was called off.
    if "sale_price" in changes and (is_over(variant.sale_ends) or changes["sale_price"] is None):
        variant.sale_starts = variant.sale_ends = None
    for name, value in changes.items():
        if name not in ("stock", "image"):
            setattr(variant, name, value)
    return variant


def _free_slug(model: type[Product | Category], field: str, name: str) -> str:
    base = slugify(name, allow_unicode=True)[:140] or str(model._meta.model_name)
    similar = model.objects.filter(**{f"{field}__startswith": base})
    taken = set(similar.values_list(field, flat=True))
    candidates = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(slug for slug in candidates if slug not in taken)


def _save_unique(row: Model, field: str) -> None:
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError:
        message = _("“%(slug)s” is taken. Choose another.") % {"slug": getattr(row, field)}
        raise ShopError("slug_taken", message, field=field) from None
