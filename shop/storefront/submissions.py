"""Acting on a form: once, however often it is sent, with a refusal shown beside its cause."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from django.db.models import Model
from django.http import HttpRequest, QueryDict

from shop.accounts.shopper import Shopper
from shop.core import callouts, idempotency
from shop.core.errors import Invalid, ShopError
from shop.storefront import unsent
from shop.storefront.forms.base import Form

Action = Callable[[Shopper], object]


class Unfit(Invalid):
    """The form has faults, which it shows itself."""

    def __init__(self) -> None:
        super().__init__("invalid", "")


@dataclass(frozen=True)
class Done:
    #: The id of the row that the action returned, on a repeat too.
    pk: int | None


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to: what was sent, or what was kept when it could not be taken."""
    return request.POST if request.method == "POST" else unsent.take(request)


def submit(request: HttpRequest, form: Form, action: Action) -> Done | None:
    """Run `action` for a valid form. None means that the form must be shown, with any faults."""
    if request.method != "POST":
        return None

    # Checked inside the write, since a repeat would fail on what the first sending changed.
    def checked(shopper: Shopper) -> object:
        if not form.is_valid():
            raise Unfit
        return action(shopper)

    with refusals_on(form):
        return Done(once(request, checked))
    return None


def attempt(request: HttpRequest, form: Form, action: Action) -> None:
    """As `submit`, for one of several actions in a request. It must be harmless to repeat."""
    if request.method == "POST" and form.is_valid():
        with refusals_on(form), remembered(request) as shopper:
            callouts.atomic(lambda: action(shopper))


@contextmanager
def refusals_on(form: Form) -> Iterator[None]:
    try:
        yield
    except Unfit:
        pass
    except ShopError as error:
        form.refuse(error)


def once(request: HttpRequest, action: Action) -> int | None:
    """Run `action` once for each showing of a form and each way of filling it in."""
    with remembered(request) as shopper:

        def write() -> int | None:
            result = action(shopper)
            return result.pk if isinstance(result, Model) else None

        if not request.POST.get("once"):
            return callouts.atomic(write)
        # The contents are part of the key: Back shows a used form, which may be filled in anew.
        sent = f"{request.path}?{request.POST.urlencode()}".encode()
        return idempotency.once(shopper.key, sha256(sent).hexdigest(), sent, write)


@contextmanager
def remembered(request: HttpRequest) -> Iterator[Shopper]:
    """The shopper, for a write. A guest whose first write is refused still gets no session."""
    modified = request.session.modified
    try:
        yield Shopper.of(request, remember=True)
    except ShopError:
        request.session.modified = modified
        raise
