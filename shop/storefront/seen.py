"""What a page showed of the cart. Its form sends that back, so any change since can be named."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.core import signing
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shop.core.money import Money, display

SALT = "storefront.seen"
MAX_NEWS = 20
FEE = "fee:"


@dataclass(frozen=True)
class Seen:
    #: Name, quantity and unit price, by variant id or by `FEE` and a fee's code.
    lines: dict[str, tuple[str, int, Money]]
    #: What each coupon saves, by code. None for one that is on the cart but does not apply.
    coupons: dict[str, Money | None]
    total: Money
    #: Where the order would go, the name and price of each way to ship it, and the one chosen.
    place: str = ""
    rates: dict[str, tuple[str, Money]] = field(default_factory=dict)
    rate: str = ""
    #: The changes that the page has named. They stay while it updates itself.
    news: list[str] = field(default_factory=list)
    #: The names of the automatic discounts.
    automatic: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, cart: Mapping[str, Any], **delivery: Any) -> "Seen":
        """From a cart or a quote, as the API describes it."""
        lines = {
            str(line["variant"]): (item_name(line), line["quantity"], line["unit_price"])
            for line in cart["lines"]
        }
        lines |= {FEE + fee.fee: (fee.name, fee.quantity, fee.unit_price) for fee in cart["fees"]}
        coupons: dict[str, Any] = {each["code"]: None for each in cart["refused_coupons"]}
        coupons |= {each["code"]: each["saves"] for each in cart["coupons"] if each["code"]}
        automatic = [each["name"] for each in cart["coupons"] if not each["code"]]
        return cls(lines, coupons, cart["total"], automatic=automatic, **delivery)

    @classmethod
    def sent_with(cls, request: HttpRequest) -> "Seen | None":
        try:
            return cls(**signing.loads(request.POST.get("seen", ""), salt=SALT))
        except signing.BadSignature:
            return None

    @property
    def token(self) -> str:
        return signing.dumps(asdict(self), salt=SALT, compress=True)

    def telling(self, news: Collection[str]) -> "Seen":
        return replace(self, news=list(dict.fromkeys(news))[-MAX_NEWS:])

    def with_fees_of(self, now: "Seen") -> "Seen":
        lines = {key: line for key, line in self.lines.items() if not key.startswith(FEE)}
        lines |= {key: line for key, line in now.lines.items() if key.startswith(FEE)}
        return replace(self, lines=lines, total=now.total)

    def line_changes(self, now: "Seen", own: Collection[str] = ()) -> Iterator[str]:
        """`own` are the variants whose quantities the shopper set on this page."""
        for pk, (name, quantity, price) in self.lines.items():
            if pk not in now.lines:
                if pk not in own:
                    yield _("%s is no longer in your cart.") % name
                continue
            _name, new_quantity, new_price = now.lines[pk]
            if new_price != price:
                yield _price_change(name, price, new_price)
            if new_quantity != quantity and pk not in own:
                words = _("The quantity of %(item)s has gone from %(old)s to %(new)s.")
                yield words % {"item": name, "old": quantity, "new": new_quantity}
        for pk, (name, _quantity, _price) in now.lines.items():
            if pk not in self.lines:
                yield _("%s has been added to your cart.") % name

    def changes(self, now: "Seen", chosen_rate: str) -> list[str]:
        """All that differs, but for what follows from the shopper's own choices."""
        news = list(self.line_changes(now))
        is_comparable = self.place == now.place and not news
        for code in self.coupons | now.coupons:
            old, new = self.coupons.get(code), now.coupons.get(code)
            if code not in now.coupons:
                news.append(_("The discount %s is no longer on your cart.") % code)
            elif code not in self.coupons:
                news.append(_("We’ve applied the discount %s to your cart.") % code)
            elif is_comparable and old is not None and new is not None and old != new:
                words = _("The discount %(code)s saves %(new)s instead of %(old)s.")
                news.append(words % {"code": code, "old": display(old), "new": display(new)})
        news += [_("%s no longer applies.") % x for x in self.automatic if x not in now.automatic]
        if self.place == now.place and chosen_rate in self.rates:
            name, price = self.rates[chosen_rate]
            if chosen_rate not in now.rates:
                news.append(_("Shipping by %s is no longer offered for this order.") % name)
            elif price != now.rates[chosen_rate][1]:
                name = _("shipping by %s") % name
                news.append(_price_change(name, price, now.rates[chosen_rate][1]))
        if is_comparable and not news and self.rate == now.rate and self.total != now.total:
            words = _("The total has gone from %(old)s to %(new)s.")
            news.append(words % {"old": display(self.total), "new": display(now.total)})
        return news


def item_name(line: Mapping[str, Any]) -> str:
    return f"{line['name']} ({line['options']})" if line["options"] else line["name"]


def _price_change(name: str, old: Money, new: Money) -> str:
    words = _("The price of %(item)s has gone from %(old)s to %(new)s.")
    return words % {"item": name, "old": display(old), "new": display(new)}
