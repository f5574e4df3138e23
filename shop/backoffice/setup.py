"""What a shop needs before it opens: how each part stands, and where to set it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_countries import countries

from agentcore import ModelError, NoModel
from chat.core import runtime
from shop.content import policies
from shop.content.models import Section
from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.jobs import mail
from shop.payments import sources
from shop.pricing import readiness
from shop.sales.models import Product


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    permission: str
    #: Whether it is a form, from which saving leads back to the guide.
    is_form: bool = True


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    is_done: bool
    #: How it stands, in a sentence or two.
    state: str
    links: Sequence[Link] = ()
    #: The shop takes no order until it is done.
    stops_sales: bool = False
    #: The words on a button with which the owner goes without it.
    skip: str = ""


def steps() -> list[Step]:
    shop = Shop.current()
    return [step(shop) for step in _STEPS]


@transaction.atomic
def skip(name: str) -> None:
    """Record that the owner goes without a step, on purpose."""
    shop = Shop.objects.select_for_update().get(pk=Shop.current().pk)
    if not any(step.name == name and step.skip for step in steps()):
        raise Invalid("invalid", _("That step cannot be skipped."), field="step")
    if name == "tax":
        shop.charges_no_tax = True
    else:
        shop.skipped_steps = sorted({*shop.skipped_steps, name})
    shop.save()


def _details(shop: Shop) -> Step:
    asked = {
        _("name"): shop.name != Shop().name,
        _("email"): shop.email,
        _("address"): shop.address,
        _("country"): shop.country,
    }
    missing = [name for name, given in asked.items() if not given]
    state = _("%(name)s sells in %(currency)s. Its time zone is %(zone)s.")
    state %= {"name": shop.name, "currency": shop.currency, "zone": settings.TIME_ZONE}
    if missing:
        state = _("Invoices and emails need the shop's %s.") % ", ".join(missing)
    return Step("details", _("Your details"), not missing, state, [_shop_page(_("Edit details"))])


def _products(shop: Shop) -> Step:
    on_sale = Product.objects.filter(status=Product.Status.ACTIVE).exists()
    links = [
        _add("sales.product", _("Add a product")),
        Link(_("Import a file"), reverse("admin:sales_importjob_add"), "sales.import_products"),
    ]
    state = _("Nothing is on sale yet. Shopify's and WooCommerce's files import as they are.")
    state = _("Products are on sale.") if on_sale else state
    return Step("products", _("Products"), on_sale, state, links, stops_sales=True)


def _shipping(shop: Shop) -> Step:
    is_done = readiness.ships()
    state = _("The shop ships only where you tell it to, and that is nowhere yet.")
    state = _("The shop ships to the places in your zones.") if is_done else state
    links = [_add("pricing.shippingzone", _("Add a shipping zone"))]
    return Step("shipping", _("Shipping"), is_done, state, links, stops_sales=True)


def _tax(shop: Shop) -> Step:
    is_done = readiness.tax_is_decided(shop)
    state = _("Add the rates that you must charge, or say that you charge none.")
    if is_done:
        state = _("Tax is charged where it has a rate.")
    if is_done and (untaxed := readiness.untaxed_countries()):
        names = Truncator(", ".join(str(countries.name(code)) for code in untaxed)).chars(120)
        state = _("You ship to these countries, and charge no tax there: %s") % names
    upload = Link(_("Import rates"), reverse("admin:pricing_taxrate_import"), "pricing.add_taxrate")
    links = [_add("pricing.taxrate", _("Add a rate")), upload]
    return Step("tax", _("Tax"), is_done, state, links, True, _("We charge no tax"))


def _payment(shop: Shop) -> Step:
    ways = [str(gateway.label) for gateway in sources.offered(None)]
    state = _("Customers have no way to pay. Bank transfers need only your bank details.")
    state = _("Customers can pay by: %s.") % ", ".join(ways) if ways else state
    links = [
        _shop_page(_("Enter bank details"), "#id_bank_details"),
        _shop_page(_("Take cash on delivery"), "#id_cash_on_delivery_limit"),
    ]
    return Step("payment", _("Payment"), bool(ways), state, links, stops_sales=True)


def _mail(shop: Shop) -> Step:
    state = _("No email is sent, so customers get no receipts and cannot reset a password.")
    if mail.is_set_up():
        state = _("Email is sent from %s.") % settings.DEFAULT_FROM_EMAIL
    return Step("mail", _("Email"), mail.is_set_up(), state)


def _policies(shop: Shop) -> Step:
    usual = {
        "terms": _("Terms of sale"),
        "privacy": _("Privacy"),
        "returns": _("Returns and refunds"),
        "shipping": _("Shipping"),
    }
    written = list(policies.published().values_list("slug", flat=True))
    links = [
        _add("content.policy", title, slug=slug, title=title)
        for slug, title in usual.items()
        if slug not in written
    ]
    is_done = not links or "policies" in shop.skipped_steps
    state = ngettext("%s policy is published.", "%s policies are published.", len(written))
    state %= len(written)
    if not is_done:
        state += " " + _("Shoppers look for these, and the clerk answers from them.")
    return Step("policies", _("Policies"), is_done, state, links, skip=_("We need no more"))


def _storefront(shop: Shop) -> Step:
    is_own = Section.objects.filter(is_shown=True).exists()
    state = _("The home page is the standard one. Give it your own words, pictures and colours.")
    state = _("The home page is your own.") if is_own else state
    links = [
        _list(f"content.{model}", title)
        for model, title in [
            ("section", _("Make the home page")),
            ("look", _("Choose logo, colour and type")),
            ("menu", _("Arrange the menus")),
        ]
    ]
    links.append(_add("content.page", _("Write a page")))
    is_done = is_own or "storefront" in shop.skipped_steps
    return Step(
        "storefront", _("Your storefront"), is_done, state, links, skip=_("Keep it as it is")
    )


def _model(shop: Shop) -> Step:
    is_done = "model" in shop.skipped_steps
    try:
        state, is_done = _("The clerk talks through %s.") % runtime.model().name, True
    except NoModel:
        state = _("With no AI model, the clerk searches and offers buttons, but does not chat.")
    except ModelError as error:
        state, is_done = str(error), False
    links = [Link(_("Clerk settings"), reverse("admin:chat_clerk_changelist"), "chat.change_clerk")]
    return Step("model", _("The clerk's model"), is_done, state, links, skip=_("Go without one"))


_STEPS: list[Callable[[Shop], Step]] = [
    *(_details, _products, _shipping, _tax, _payment),
    *(_mail, _policies, _storefront, _model),
]


def _shop_page(title: str, field: str = "") -> Link:
    return Link(title, reverse("admin:core_shop_change", args=[1]) + field, "core.change_shop")


def _list(model: str, words: str) -> Link:
    url = reverse(f"admin:{model.replace('.', '_')}_changelist")
    return Link(words, url, model.replace(".", ".change_"), is_form=False)


def _add(model: str, words: str, /, **filled: str) -> Link:
    url = reverse(f"admin:{model.replace('.', '_')}_add")
    return Link(words, f"{url}?{urlencode(filled)}".rstrip("?"), model.replace(".", ".add_"))
