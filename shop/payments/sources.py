"""What a customer can pay with."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import Invalid, NotFound, ShopError, SignInRequired
from shop.jobs import services as jobs
from shop.payments import gateways
from shop.payments.gateways import Gateway, Kind
from shop.payments.models import Payment, SavedMethod

SAVED = "saved"
#: What every shop's `payment` takes. A gateway's name does too.
CHOICES = [*(kind.value for kind in Kind if kind != Kind.GIFT_CARD), SAVED]


@dataclass(frozen=True)
class Source:
    """A gateway and, where it is one that the customer saved, the method."""

    gateway: Gateway
    method: SavedMethod | None = None
    #: Keep the card for next time.
    save: bool = False
    #: For a gift card: which one, and what people call it.
    reference: str = ""
    name: str = ""

    @property
    def label(self) -> str:
        return self.method.label if self.method else self.name or str(self.gateway.label)

    def made(self, transfer: Payment) -> bool:
        same_method = self.method is None or self.method.pk == transfer.method_id
        return transfer.gateway == self.gateway.name and same_method


def choose(
    user: User | None, choice: str, saved_method: int | None = None, *, save: bool = False
) -> Source:
    """What one of `CHOICES` or a gateway's name stands for, if this customer can use it."""
    if saved_method is not None and choice not in (SAVED, Kind.CARD):
        raise Invalid("invalid", _("Choose a saved method or another way to pay, not both."))
    if choice == SAVED or saved_method is not None:
        method = _saved(user, saved_method)
        if not gateways.named(method.gateway).is_offered():
            retired = _("This saved card can no longer be used. Remove it, and pay another way.")
            raise ShopError("payment_not_offered", retired, field="payment")
        return Source(gateways.named(method.gateway), method)
    meant = [each for each in _choosable() if choice in (each.kind, each.name)]
    gateway = next((each for each in meant if each.is_offered()), None)
    if user is None and Kind.DEPOSIT in (choice, gateway and gateway.kind):
        raise SignInRequired(
            _("Sign in to pay from a deposit, or choose another way to pay."), field="payment"
        )
    if gateway is None:
        raise ShopError(
            "payment_not_offered",
            _("This shop does not take that. Choose from: %s.")
            % ", ".join(choice_of(each) for each in offered(user)),
            field="payment",
        )
    return Source(gateway, save=save and user is not None and can_save(gateway))


def choice_of(gateway: Gateway) -> str:
    """The value of `payment` under which it is offered."""
    return str(gateway.kind) if gateway is gateways.of_kind(gateway.kind) else gateway.name


def can_save(gateway: Gateway) -> bool:
    return gateway.kind == Kind.CARD and gateway.saves_methods


def again(gateway_name: str, method: SavedMethod | None) -> Source | None:
    """A source that was chosen earlier, as far as it still exists."""
    gateway = gateways.find(gateway_name)
    return Source(gateway, method if method and method.is_active else None) if gateway else None


def offered(user: User | None) -> list[Gateway]:
    """The gateways that this customer, or a guest, can choose."""
    usable = (each for each in _choosable() if user or each.kind != Kind.DEPOSIT)
    return [gateway for gateway in usable if gateway.is_offered()]


def saved_methods(user: User) -> QuerySet[SavedMethod]:
    names = [gateway.name for gateway in gateways.configured()]
    return user.saved_methods.filter(is_active=True, gateway__in=names)


def usable_methods(user: User | None) -> list[SavedMethod]:
    """Those that can pay. A retired gateway's can only be removed."""
    saved = saved_methods(user) if user else []
    return [each for each in saved if gateways.named(each.gateway).is_offered()]


def remove_saved_method(user: User, pk: int) -> None:
    method = _saved(user, pk)
    user.saved_methods.filter(pk=method.pk).update(is_active=False)
    jobs.schedule(forget_at_gateway, method.pk)


def forget_at_gateway(pk: int) -> None:
    method = SavedMethod.objects.get(pk=pk)
    gateways.named(method.gateway).forget(method)


def _choosable() -> list[Gateway]:
    """By kind, and then as the settings list them. A customer has only one deposit."""
    deposit = gateways.of_kind(Kind.DEPOSIT)
    found = [each for each in gateways.configured() if each.kind != Kind.DEPOSIT or each is deposit]
    return sorted(found, key=lambda each: list(Kind).index(each.kind))


def _saved(user: User | None, pk: int | None) -> SavedMethod:
    if user is None:
        raise SignInRequired(_("Sign in to use a saved payment method."), field="payment")
    methods = saved_methods(user)
    found = list(methods[:2] if pk is None else methods.filter(pk=pk))
    if len(found) > 1:
        raise Invalid("required", _("Say which saved method to use."), field="saved_method")
    if not found:
        raise NotFound(_("You have no such saved method. Choose another."), field="saved_method")
    return found[0]
