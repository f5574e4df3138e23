"""A status as a coloured label, for the admin."""

from typing import Any

from django.contrib import admin
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

#: Orange waits on someone, blue is under way, and green is done.
_TONES = {
    **dict.fromkeys(["unpaid", "pending", "requested", "delayed", "unanswered"], "warning"),
    **dict.fromkeys(["inquiry", "open"], "warning"),
    **dict.fromkeys(["arrived", "returning", "refunding"], "warning"),
    **dict.fromkeys(["confirmed", "preparing", "partly_shipped", "approved", "staff"], "info"),
    **dict.fromkeys(["shipped", "in_transit", "out_for_delivery"], "primary"),
    **dict.fromkeys(["delivered", "succeeded", "received", "running", "public"], "success"),
    **dict.fromkeys(["failed", "rejected", "blocked", "lost"], "danger"),
}


def badge(status: str, text: object) -> str:
    return render_to_string("unfold/helpers/label.html", {"text": text, "type": _TONES.get(status)})


@admin.display(description=_("status"), ordering="status")
def status_column(row: Any) -> str:
    if outcome := getattr(row, "outcome", ""):
        return badge(outcome, row.get_outcome_display())
    return badge(row.status, row.get_status_display())
