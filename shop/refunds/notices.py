"""What several steps of a return say, to the customer and to staff."""

from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.orders.changes import Change, Units, listing
from shop.refunds.models import ask_for_address


def ask_to_send(change: Change, units: Units) -> None:
    shop = Shop.current()
    words, change.pictured = _("Please send back the items below."), units
    change.note(_("Please send back: %s.") % listing(units), mailed=words)
    if shop.returns_go_to:
        change.note(_("Send it to:\n%s") % shop.returns_go_to)
    else:
        change.note(ask_for_address(shop))
        change.staff_notes.append(
            _("The shop has no return address. Tell the customer, and add one under Shop.")
        )


def note_reason(change: Change, reason: str) -> None:
    if reason:
        change.note(_("Reason: %s") % reason)


def note_restocked(change: Change, units: Units) -> None:
    if units:
        change.staff_notes.append(_("Back in stock: %s.") % listing(units))


def tell_staff(change: Change, subject: str) -> None:
    page = absolute_url(f"/admin/orders/order/{change.order.pk}/change/")
    staff.notify(subject, "\n\n".join([*change.steps, *change.staff_notes, page]))
