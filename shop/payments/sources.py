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
CHOICES = [*(kind.value for kind in Kind), SAVED]


@dataclass(frozen=True)
class Source:
    """A gateway and, where it is one that the customer saved, the method."""

    gateway: Gateway
    method: SavedMethod | None = None
    #: Keep the card for next time.
    save: bool = False

    @property
    def label(self) -> str:
        return self.method.label if self.method else self.gateway.label

    def made(self, transfer: Payment) -> bool:
        same_method = self.method is None or self.method.pk == transfer.method_id
        return transfer.gateway == self.gateway.name and same_method


def choose(
    user: User | None, choice: str, saved_method: int | None = None, *, save: bool = False
) -> Source:
    """The source that one of `CHOICES` stands for, if this customer can use it."""
    if saved_method is not None and choice not in (SAVED, Kind.CARD):
        raise Invalid("invalid", _("Choose a saved method or another way to pay, not both."))
    if choice == SAVED or saved_method is not None:
        method = _saved(user, saved_method)
        return Source(gateways.named(method.gateway), method)
    if choice == Kind.DEPOSIT and user is None:
        raise SignInRequired(
            _("Sign in to pay from a deposit, or choose another way to pay."), field="payment"
        )
    gateway = gateways.of_kind(Kind(choice))
    if gateway is None or not gateway.is_offered():
        raise ShopError(
            "payment_not_offered",
            _("This shop does not take that. Choose from: %s.")
            % ", ".join(each.kind for each in offered(user)),
            field="payment",
        )
    return Source(gateway, save=save and user is not None and gateway.kind == Kind.CARD)


def again(gateway_name: str, method: SavedMethod | None) -> Source | None:
    """A source that was chosen earlier, as far as it still exists."""
    gateway = gateways.find(gateway_name)
    return Source(gateway, method if method and method.is_active else None) if gateway else None


def offered(user: User | None) -> list[Gateway]:
    """The gateways that this customer, or a guest, can choose."""
    choices = (gateways.of_kind(kind) for kind in Kind if user or kind != Kind.DEPOSIT)
    return [gateway for gateway in choices if gateway and gateway.is_offered()]


def saved_methods(user: User) -> QuerySet[SavedMethod]:
    names = [gateway.name for gateway in gateways.configured()]
    return user.saved_methods.filter(is_active=True, gateway__in=names)


def remove_saved_method(user: User, pk: int) -> None:
    method = _saved(user, pk)
    user.saved_methods.filter(pk=method.pk).update(is_active=False)
    jobs.schedule(forget_at_gateway, method.pk)


def forget_at_gateway(pk: int) -> None:
    method = SavedMethod.objects.get(pk=pk)
    gateways.named(method.gateway).forget(method)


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
